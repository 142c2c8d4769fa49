package dev.spanline.sink.order;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Link;
import dev.spanline.common.spanner.Table;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Names one row of one table. Two are equal when Spanner takes them for the same row: NULL equals
 * NULL, and 1.50 equals 1.5. It also serves for a row's values in a unique index.
 */
public final class RowKey {
  private final Table table;
  private final Value[] values;
  private final @Nullable Object[] parts;
  private final int hash;

  /** {@code values} are in key order. */
  public RowKey(Table table, Value... values) {
    this.table = table;
    this.values = values;
    this.parts = new Object[values.length];
    for (int i = 0; i < values.length; i++) {
      parts[i] = canonical(values[i]);
    }
    this.hash = 31 * table.name().hashCode() + Arrays.hashCode(parts);
  }

  public static RowKey of(RowChange change) {
    List<Column> columns = change.table().key();
    Value[] values = new Value[columns.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = requireNonNull(change.values()[columns.get(i).index()]);
    }
    return new RowKey(change.table(), values);
  }

  /** The parent that a row names; null if a column is not known, or a foreign key holds NULL. */
  public static @Nullable RowKey parent(Link link, Function<Column, @Nullable Value> row) {
    Value[] values = new Value[link.columns().size()];
    for (int i = 0; i < values.length; i++) {
      Value value = row.apply(link.columns().get(i));
      if (value == null || (value.isNull() && !link.interleaved())) {
        return null;
      }
      values[i] = value;
    }
    return new RowKey(link.parent(), values);
  }

  /** The tables come in the order of their first keys. */
  public static Map<Table, List<RowKey>> byTable(Collection<RowKey> keys) {
    return keys.stream().collect(groupingBy(RowKey::table, LinkedHashMap::new, toList()));
  }

  public Table table() {
    return table;
  }

  /** The value at this place in the key. */
  public Value value(int place) {
    return values[place];
  }

  /** Null for a column outside the key. */
  public @Nullable Value valueOf(Column column) {
    int place = table.key().indexOf(column);
    return place < 0 ? null : values[place];
  }

  public Key toKey() {
    return Key.of(parts);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowKey key && table == key.table && Arrays.equals(parts, key.parts);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  private static @Nullable Object canonical(Value value) {
    if (value.isNull()) {
      return null;
    }
    return switch (value.getType().getCode()) {
      case INT64, ENUM -> value.getInt64();
      case BOOL -> value.getBool();
      case FLOAT32 -> canonical(value.getFloat32());
      case FLOAT64 -> canonical(value.getFloat64());
      case NUMERIC -> canonical(value.getNumeric());
      case PG_NUMERIC ->
          value.getString().equalsIgnoreCase(Value.NAN)
              ? Value.NAN
              : canonical(new BigDecimal(value.getString()));
      case BYTES, PROTO -> value.getBytes();
      case DATE -> value.getDate();
      case TIMESTAMP -> value.getTimestamp();
      case UUID -> value.getUuid().toString();
      default -> value.getString();
    };
  }

  /** Adding zero turns -0.0 into 0.0. The API spells NaN and the infinities as text. */
  private static Object canonical(double number) {
    return Double.isFinite(number) ? (Object) (number + 0.0) : Double.toString(number);
  }

  private static String canonical(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }
}
