package dev.spanline.tools.verify;

import dev.spanline.common.change.TableSchemas.CapturedColumn;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** A Spanner table, with the columns that are to be compared. */
record ComparedTable(String name, String topic, List<CapturedColumn> columns) {
  /** Key columns always stay. */
  ComparedTable without(Predicate<String> leftOut) {
    return new ComparedTable(
        name,
        topic,
        columns.stream().filter(c -> c.keyOrdinal() > 0 || !leftOut.test(c.name())).toList());
  }

  List<String> columnNames() {
    return columns.stream().map(CapturedColumn::name).toList();
  }

  List<CapturedColumn> key() {
    return columns.stream()
        .filter(column -> column.keyOrdinal() > 0)
        .sorted(Comparator.comparingInt(CapturedColumn::keyOrdinal))
        .toList();
  }
}
