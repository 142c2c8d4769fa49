package dev.spanline.sink.event;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.spanline.sink.convert.SourceType;
import java.util.List;
import java.util.Map;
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

  /** Shadow rows and made-up keys store this hash, so it must never change. */
  static long hash(List<Cell> row) {
    long sum = 0;
    for (Cell cell : row) {
      // NULL counts for nothing, so that a row keeps its hash when its table gains a column.
      sum += cell.raw == null ? 0 : hash(cell.column, cell.raw);
    }
    return sum;
  }

  private static long hash(Object name, @Nullable Object raw) {
    Hasher hasher = Hashing.murmur3_128().newHasher().putUnencodedChars(name.toString());
    if (raw instanceof byte[] bytes) {
      hasher.putBytes(bytes);
    } else if (raw instanceof Map<?, ?> map) {
      hasher.putLong(
          map.entrySet().stream()
              .mapToLong(one -> hash(String.valueOf(one.getKey()), one.getValue()))
              .sum());
    } else if (raw instanceof List<?> list) {
      list.forEach(element -> hasher.putLong(hash("", element)));
    } else if (raw instanceof Double || raw instanceof Float) {
      hasher.putDouble(((Number) raw).doubleValue());
    } else {
      hasher.putChar('=').putUnencodedChars(String.valueOf(raw));
    }
    return hasher.hash().asLong();
  }

  private boolean isBlank() {
    return raw == null
        || raw.equals("")
        || raw.equals(false)
        || (raw instanceof Number number && number.doubleValue() == 0);
  }
}
