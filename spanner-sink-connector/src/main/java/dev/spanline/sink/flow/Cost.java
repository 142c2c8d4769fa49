package dev.spanline.sink.flow;

import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.order.RowChange;

/**
 * Estimates of what a change takes.
 *
 * @param cells what it counts towards Spanner's limit on mutations, with indexes and its shadow row
 * @param bytes heap, with the record that it came from
 */
record Cost(int cells, long bytes) {
  private static final int SHADOW_CELLS = 6;
  private static final int BYTES_PER_EVENT = 400;
  private static final int BYTES_PER_VALUE = 64;

  static Cost of(long recordBytes, RowChange change) {
    Table table = change.table();
    int cells = table.indexCells() + table.key().size() + SHADOW_CELLS;
    long values = 0;
    for (Column column : table.columns()) {
      Value value = change.values()[column.index()];
      if (value != null) {
        cells++;
        // A character can take two bytes.
        values += BYTES_PER_VALUE + (value.isNull() ? 0 : 2 * length(column, value));
      }
    }
    return new Cost(cells, BYTES_PER_EVENT + values + recordBytes);
  }

  private static long length(Column column, Value value) {
    if (column.array()) {
      return value.getAsStringList().stream().mapToLong(text -> 32 + text.length()).sum();
    }
    return switch (column.type()) {
      case STRING, JSON, PG_JSONB, PG_NUMERIC -> value.getString().length();
      case BYTES, PROTO -> value.getBytes().length();
      default -> 0;
    };
  }
}
