package dev.spanline.sink.flow;

import com.google.cloud.spanner.Value;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowKey;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One change, from its decoding until it is settled. */
final class PendingChange {
  final Ticket ticket;
  final Cost cost;
  final FailureHistory failures = new FailureHistory();

  /** When the source made it, or when the task read it if the source's clock is of no use. */
  final long madeMillis;

  /** Its place among the changes that the task has read. */
  final long number;

  RowChange change;

  /** The row whose event it was last found to need. */
  @Nullable RowKey waitsFor;

  /** When it was first found unable to go on. */
  @Nullable Instant waitingSince;

  /** Its data row may be ahead of its shadow row, which only applying it can repair. */
  boolean maybeHalfWritten;

  PendingChange(Ticket ticket, RowChange change, long number, Instant now) {
    long millis = change.position().millis();
    this.madeMillis = millis > 0 ? Math.min(millis, now.toEpochMilli()) : now.toEpochMilli();
    this.number = number;
    this.ticket = ticket;
    this.change = change;
    this.cost = Cost.of(ticket.weight, change);
  }

  /** Moves the change to its table's present shape, if the schema changed since its decoding. */
  void alignWith(Catalog catalog) {
    Table old = change.table();
    Table table = catalog.table(old.name());
    if (table == old) {
      return;
    }
    if (table == null) {
      throw changed("Table " + old);
    }
    @Nullable Value[] values = new Value[table.columns().size()];
    for (Column was : old.columns()) {
      Value value = change.values()[was.index()];
      if (value != null) {
        Column now = table.column(was.name());
        if (now == null || now.type() != was.type() || now.array() != was.array()) {
          throw changed("Column %s of table %s".formatted(was.name(), table));
        }
        values[now.index()] = value;
      }
    }
    if (table.key().stream().anyMatch(column -> values[column.index()] == null)) {
      throw changed("The key of table " + table);
    }
    change = new RowChange(table, change.operation(), values, change.position());
  }

  private static BadRecordException changed(String what) {
    return new BadRecordException(
        what + " was dropped or changed before the record could be written.",
        "Restore it or adjust the mapping, then send the record again.");
  }
}
