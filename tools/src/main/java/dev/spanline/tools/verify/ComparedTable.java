package dev.spanline.tools.verify;

import dev.spanline.bigquery.config.Origin;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.mapping.SourceTable;
import dev.spanline.tools.jdbc.JdbcColumn;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A source table, with the columns that are to be compared.
 *
 * @param table its name as the Spanner sink knows it
 * @param origin the same, for the BigQuery sink
 * @param server Debezium's {@code topic.prefix}
 * @param jdbc empty for a Spanner table; otherwise the columns' types are set by {@link #in}
 * @param uncompared the columns that the copy has in a form that cannot be compared
 * @param all every column that the table has, once {@link #among} has given them
 */
record ComparedTable(
    SourceTable table,
    Origin origin,
    String server,
    SourceKind kind,
    List<CapturedColumn> columns,
    Map<String, JdbcColumn> jdbc,
    List<String> uncompared,
    List<String> all) {
  String name() {
    return table.toString();
  }

  String topic() {
    return origin.topic();
  }

  ComparedTable among(List<String> allColumns) {
    return new ComparedTable(table, origin, server, kind, columns, jdbc, uncompared, allColumns);
  }

  /** Generated columns, and those that the stream, the source or the sink leaves out. */
  List<String> uncopied() {
    List<String> names = columnNames();
    return all.stream()
        .filter(column -> !names.contains(column) && !uncompared.contains(column))
        .toList();
  }

  /** Key columns always stay. */
  ComparedTable without(Predicate<String> leftOut) {
    return with(
        columns.stream().filter(c -> c.keyOrdinal() > 0 || !leftOut.test(c.name())).toList(),
        uncompared.stream().filter(leftOut.negate()).toList());
  }

  /** Debezium's settings decide what type a column gets, so the copy's own type is taken. */
  ComparedTable in(Function<JdbcColumn, @Nullable ColumnType> copy) {
    return with(
        columns.stream()
            .map(
                column -> {
                  JdbcColumn source = jdbc.get(column.name());
                  ColumnType type = source == null ? null : copy.apply(source);
                  return source == null || type == null
                      ? column
                      : new CapturedColumn(
                          column.name(),
                          JdbcSpelling.comparedAs(source.kind(), type),
                          column.keyOrdinal());
                })
            .toList(),
        uncompared);
  }

  /** A Spanner table without key columns is not: it has one row at most. */
  boolean isKeyless() {
    return kind != SourceKind.SPANNER && key().isEmpty();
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

  private ComparedTable with(List<CapturedColumn> kept, List<String> leftOut) {
    return new ComparedTable(table, origin, server, kind, kept, jdbc, leftOut, all);
  }
}
