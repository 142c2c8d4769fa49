package dev.spanline.sink.order;

import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.kind.SourcePosition;
import org.jspecify.annotations.Nullable;

/**
 * What one event asks of one row of the target.
 *
 * @param values by {@link dev.spanline.common.spanner.Column#index()}, each of exactly its column's
 *     type. A null element is a column that the event does not carry; NULL is a typed null value.
 *     Every key column is present, a generated one too; other generated columns are not. Never
 *     modified.
 */
@SuppressWarnings("ArrayRecordComponent") // One array per event is the cheapest form of a row.
public record RowChange(
    Table table,
    Operation operation,
    @Nullable Value[] values,
    SourcePosition position,
    Role role) {

  public RowChange(
      Table table, Operation operation, @Nullable Value[] values, SourcePosition position) {
    this(table, operation, values, position, Role.ORDINARY);
  }

  public boolean isDelete() {
    return operation == Operation.DELETE;
  }

  /** What to do with the row. */
  public enum Operation {
    /** The event holds all that the source has of the row, which is created if it is missing. */
    UPSERT,
    /** The event leaves out columns that did not change, so the row must exist already. */
    PARTIAL,
    /** Only the key columns are used. */
    DELETE
  }
}
