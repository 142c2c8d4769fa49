package dev.spanline.sink.catalog;

import static java.util.stream.Collectors.toSet;

import com.google.cloud.spanner.Dialect;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.InformationSchema;
import dev.spanline.common.spanner.InformationSchema.ColumnRow;
import dev.spanline.common.spanner.InformationSchema.IndexColumnRow;
import dev.spanline.common.spanner.InformationSchema.TableRow;
import dev.spanline.common.spanner.Table;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Tables and information schemas for tests that have no database. */
public final class Schemas {
  private Schemas() {}

  /** A table with an ascending key and no indexes. */
  public static Table table(String name, List<Column> columns, String... key) {
    return new Table(name, columns, List.of(key), Set.of(), 0, List.of(), List.of());
  }

  /** A table of INT64 columns whose first is its key. */
  public static InformationSchema oneTable(String name, String... columns) {
    return new InformationSchema(
        Dialect.GOOGLE_STANDARD_SQL,
        Set.of(new TableRow(name, "", false)),
        IntStream.range(0, columns.length)
            .mapToObj(i -> new ColumnRow(name, columns[i], i, "INT64", true, false, false))
            .collect(toSet()),
        Set.of(new IndexColumnRow(name, "PRIMARY_KEY", true, false, columns[0], 1, false)),
        Set.of(),
        Set.of());
  }
}
