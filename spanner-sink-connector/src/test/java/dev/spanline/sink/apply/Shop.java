package dev.spanline.sink.apply;

import com.google.cloud.spanner.Dialect;
import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Link;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.catalog.Schemas;
import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.Positions;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowChange.Operation;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

/** A schema of INT64 columns: three interleaved tables and one on a foreign key, all cascading. */
final class Shop {
  static final Table CUSTOMERS = table("customers", 1, "customer", "a", "b");
  static final Table ORDERS = table("orders", 2, "customer", "order", "a", "b");
  static final Table LINES = table("lines", 3, "customer", "order", "line", "a", "b");
  static final Table NOTES = table("notes", 1, "note", "customer", "a");
  static final Catalog CATALOG =
      new Catalog(
          Dialect.GOOGLE_STANDARD_SQL,
          List.of(CUSTOMERS, ORDERS, LINES, NOTES),
          List.of(
              new Link(ORDERS, ORDERS.key().subList(0, 1), CUSTOMERS, true, true),
              new Link(LINES, LINES.key().subList(0, 2), ORDERS, true, true),
              new Link(NOTES, List.of(NOTES.column("customer")), CUSTOMERS, false, true)));

  private Shop() {}

  static RowChange upsert(Table table, int position, Integer... values) {
    return change(table, Operation.UPSERT, position, values);
  }

  static RowChange delete(Table table, int position, Integer... key) {
    return change(table, Operation.DELETE, position, key);
  }

  /** A null value, and any after the last, is a column that the event does not carry. */
  static RowChange change(Table table, Operation operation, int position, Integer... values) {
    Value[] row = new Value[table.columns().size()];
    Arrays.setAll(row, i -> i < values.length && values[i] != null ? Value.int64(values[i]) : null);
    ChangeType step = operation == Operation.DELETE ? ChangeType.DELETE : ChangeType.UPDATE;
    return new RowChange(
        table, operation, row, Positions.debeziumPostgres(0, false, position, step));
  }

  static List<String> describe(Collection<RowChange> changes) {
    return changes.stream()
        .map(
            one ->
                "%d %s %s%s"
                    .formatted(
                        one.position().offset(),
                        one.operation(),
                        one.table(),
                        Arrays.toString(one.values())))
        .toList();
  }

  private static Table table(String name, int keyLength, String... columns) {
    return Schemas.table(
        name,
        IntStream.range(0, columns.length)
            .mapToObj(i -> Column.of(columns[i], i, "INT64"))
            .toList(),
        Arrays.copyOf(columns, keyLength));
  }
}
