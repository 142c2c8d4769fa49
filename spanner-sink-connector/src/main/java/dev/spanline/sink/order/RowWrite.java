package dev.spanline.sink.order;

import com.google.cloud.spanner.Value;
import org.jspecify.annotations.Nullable;

/** One mutation of a data row; {@code values} are as in {@link RowChange}. */
@SuppressWarnings("ArrayRecordComponent")
public record RowWrite(RowKey key, MutationType kind, @Nullable Value[] values) {
  /** The kinds of mutation that Spanner has. */
  public enum MutationType {
    INSERT_OR_UPDATE,
    REPLACE,
    UPDATE,
    DELETE
  }

  public static RowWrite delete(RowKey key) {
    return new RowWrite(key, MutationType.DELETE, new Value[0]);
  }

  public boolean isDelete() {
    return kind == MutationType.DELETE;
  }
}
