package dev.spanline.sink.event;

import dev.spanline.sink.convert.SourceType;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A column of an event, not yet interpreted, so that a dropped column can never be at fault. */
record Cell(String column, @Nullable Object raw, SourceType type) {
  /**
   * Without REPLICA IDENTITY FULL, PostgreSQL's old row has its key, and nulls or zeros for all
   * else. Those must not be taken for values, since they would name another row of the target.
   */
  static void removePadding(List<Cell> oldRow, Predicate<String> isKey) {
    if (oldRow.stream().allMatch(cell -> isKey.test(cell.column) || cell.isBlank())) {
      oldRow.removeIf(cell -> !isKey.test(cell.column));
    }
  }

  private boolean isBlank() {
    return raw == null
        || raw.equals("")
        || raw.equals(false)
        || (raw instanceof Number number && number.doubleValue() == 0);
  }
}
