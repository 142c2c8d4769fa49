package dev.spanline.sink.flow;

import com.google.cloud.spanner.Value;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.sink.HeldRecord;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.apply.Submission;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowKey;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One change, from its decoding until it is settled. It holds its record for that long. */
final class PendingChange {
  final HeldRecord record;

  /** Whether the record was deferred and has been fetched again. */
  final boolean reread;

  /** Its place among the changes that the task has read. */
  final long number;

  final Cost cost;
  final FailureHistory failures = new FailureHistory();

  private RowChange change;
  private @Nullable RowKey waitsFor;
  private @Nullable Instant waitingSince;
  private boolean maybeHalfWritten;

  PendingChange(HeldRecord record, boolean reread, RowChange change, long number, Instant now) {
    this.record = record;
    this.reread = reread;
    this.number = number;
    this.change = change;
    this.cost = Cost.of(record.weight(), change);
    // Lag counts from the source's time, unless that is missing or ahead of the worker's clock.
    long millis = change.position().millis();
    record.hold(millis > 0 ? Math.min(millis, now.toEpochMilli()) : now.toEpochMilli());
  }

  /** Call this once, when the change is written, dead-lettered, deferred or revoked. */
  void settle() {
    record.release();
  }

  RowChange change() {
    return change;
  }

  /** The row whose event it was last found to need, if that is known. */
  @Nullable RowKey waitsFor() {
    return waitsFor;
  }

  /** When it was first found unable to go on. */
  @Nullable Instant waitingSince() {
    return waitingSince;
  }

  void waitFor(@Nullable RowKey row, Instant since) {
    waitsFor = row;
    waitingSince = since;
  }

  /** Whether its data row may be ahead of its shadow row, which only applying it can repair. */
  boolean maybeHalfWritten() {
    return maybeHalfWritten;
  }

  /** Takes note of an attempt to write it. */
  void attempted(Submission attempt) {
    maybeHalfWritten |= attempt.maybeHalfWritten();
    if (attempt.verdict() != null) {
      failures.clear();
    }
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
    change = new RowChange(table, change.operation(), values, change.position(), change.role());
  }

  private static BadRecordException changed(String what) {
    return new BadRecordException(
        what + " was dropped or changed before the record could be written.",
        "Restore it or adjust the mapping, then send the record again.");
  }
}
