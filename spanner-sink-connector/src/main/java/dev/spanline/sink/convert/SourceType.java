package dev.spanline.sink.convert;

import static java.time.temporal.ChronoUnit.MICROS;
import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.NANOS;

import dev.spanline.common.cdc.Infinity;
import dev.spanline.common.cdc.LogicalType;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a raw value means in its source. A type is known by its short name, which is Datastream's
 * where it has one, or by a {@link LogicalType}; an array has the type of its elements.
 */
public enum SourceType {
  PLAIN("plain"),
  FLOAT("float"),
  DOUBLE("double"),
  DECIMAL("decimal"),
  SCALED_DECIMAL,
  /** A BIGINT UNSIGNED in a signed number. */
  UNSIGNED("unsigned"),
  BYTES("bytes"),
  BITS,
  JSON("json"),
  SET("set"),
  VARCHAR("varchar"),
  DATE("date"),
  TIMESTAMP_MILLIS("timestamp-millis"),
  TIMESTAMP_MICROS("timestamp-micros"),
  TIMESTAMP_NANOS("timestamp-nanos"),
  CLOCK_MILLIS("time-millis"),
  CLOCK_MICROS("time-interval-micros"),
  CLOCK_NANOS,
  DURATION_MICROS("time-micros"),
  TIMESTAMP_TZ("timestampTz"),
  TIME_TZ("timeTz"),
  DATETIME("datetime"),
  INTERVAL("interval"),
  /** A date or a timestamp of Debezium's that is text already. */
  ISO_TEXT,
  /** A 64-bit Datastream value whose Avro logical type, if it had one, a converter dropped. */
  STRIPPED_LONG,
  /** Any value of a Debezium event that has no schema. */
  SCHEMALESS_DEBEZIUM,
  /** Any value of a Spanline change record that has no schema. */
  SCHEMALESS_SPANLINE;

  public static final String KEY = "mapping.column.types";

  private static final Map<String, @Nullable SourceType> BY_NAME = new HashMap<>();

  static {
    for (SourceType type : values()) {
      BY_NAME.put(type.shortName, type);
    }
    BY_NAME.remove("");
    for (LogicalType type : LogicalType.values()) {
      BY_NAME.put(type.schemaName(), of(type));
    }
  }

  private final String shortName;

  SourceType(String shortName) {
    this.shortName = shortName;
  }

  SourceType() {
    this("");
  }

  /** Null for a type whose values say enough by themselves. */
  private static @Nullable SourceType of(LogicalType type) {
    return switch (type) {
      case DATE, CONNECT_DATE -> DATE;
      case TIME, CONNECT_TIME -> CLOCK_MILLIS;
      case MICRO_TIME -> CLOCK_MICROS;
      case NANO_TIME -> CLOCK_NANOS;
      case TIMESTAMP, CONNECT_TIMESTAMP -> TIMESTAMP_MILLIS;
      case MICRO_TIMESTAMP -> TIMESTAMP_MICROS;
      case NANO_TIMESTAMP -> TIMESTAMP_NANOS;
      case MICRO_DURATION -> DURATION_MICROS;
      case JSON -> JSON;
      case ENUM_SET -> SET;
      case BITS -> BITS;
      case VARIABLE_SCALE_DECIMAL -> SCALED_DECIMAL;
      case ISO_DATE, ISO_TIMESTAMP -> ISO_TEXT;
      case CONNECT_DECIMAL, ZONED_TIMESTAMP -> null;
    };
  }

  public static @Nullable SourceType named(String name) {
    return BY_NAME.get(name);
  }

  /** The names without a package, for messages. */
  public static SortedSet<String> shortNames() {
    return new TreeSet<>(BY_NAME.keySet().stream().filter(name -> !name.contains(".")).toList());
  }

  /** Whether the event itself does not say what the value means, so that a setting may. */
  public boolean isUnspecified() {
    return this == PLAIN
        || this == UNSIGNED
        || this == STRIPPED_LONG
        || this == SCHEMALESS_DEBEZIUM
        || this == SCHEMALESS_SPANLINE;
  }

  /** What release 0.1.0 took the value for, if that was wrong. Rows may have it as their key. */
  public @Nullable Object formerReading(@Nullable Object raw) {
    if (!(raw instanceof Long number)) {
      return this == ISO_TEXT
              && raw instanceof String text
              && text.endsWith("Z")
              && Infinity.ofText(text) != null
          ? text
          : null;
    }
    boolean extreme = number == Long.MAX_VALUE || number == Long.MIN_VALUE;
    return switch (this) {
      case UNSIGNED -> number < 0 ? number : null;
      case DATE -> Infinity.ofDay(number) == null ? null : LocalDate.ofEpochDay(number);
      case TIMESTAMP_MICROS -> extreme ? Instant.EPOCH.plus(number, MICROS) : null;
      case TIMESTAMP_NANOS -> extreme ? Instant.EPOCH.plusNanos(number) : null;
      default -> null;
    };
  }

  static Refusal undeclared(String problem) {
    return new Refusal(problem, "Declare the source column's type in " + KEY + ".");
  }

  /** The value that a raw one stands for. Times that are already text stay as they are. */
  Object read(Object raw, Column target) {
    return switch (this) {
      case PLAIN -> raw;
      case FLOAT -> Float.valueOf(Texts.of(raw));
      case DOUBLE -> Double.valueOf(Texts.of(raw));
      case DECIMAL -> Numbers.decimal(raw);
      case SCALED_DECIMAL -> unscaled(field(raw, "value"), Math.toIntExact(number(raw, "scale")));
      case UNSIGNED ->
          raw instanceof Long bits && bits < 0 ? new BigDecimal(Long.toUnsignedString(bits)) : raw;
      case ISO_TEXT -> Objects.toString(Infinity.ofText(Texts.of(raw)), Texts.of(raw));
      case BYTES -> bytes(raw);
      case BITS -> bits(LogicalType.bigEndianBits(bytes(raw)), target.type());
      case JSON -> raw instanceof String text ? new Json.Text(text) : raw;
      case SET -> target.array() ? members(Texts.of(raw)) : raw;
      case VARCHAR -> raw instanceof Map ? field(raw, "value") : raw;
      case STRIPPED_LONG -> LostTypes.datastreamLong(raw, target);
      case SCHEMALESS_DEBEZIUM -> LostTypes.debezium(raw, target);
      case SCHEMALESS_SPANLINE -> LostTypes.spanline(raw, target);
      default -> raw instanceof String ? raw : time(raw);
    };
  }

  private Object time(Object raw) {
    return switch (this) {
      case DATE -> Times.day(Numbers.int64(raw));
      case TIMESTAMP_MILLIS -> Times.sinceEpoch(Numbers.int64(raw), MILLIS);
      case TIMESTAMP_MICROS -> Times.sinceEpoch(Numbers.int64(raw), MICROS);
      case TIMESTAMP_NANOS -> Times.sinceEpoch(Numbers.int64(raw), NANOS);
      case CLOCK_MILLIS -> Times.clock(Numbers.int64(raw), MILLIS);
      case CLOCK_MICROS -> Times.clock(Numbers.int64(raw), MICROS);
      case CLOCK_NANOS -> Times.clock(Numbers.int64(raw), NANOS);
      case DURATION_MICROS -> Duration.of(Numbers.int64(raw), MICROS).toString();
      case TIMESTAMP_TZ -> Times.sinceEpoch(number(raw, "timestamp"), MICROS);
      case TIME_TZ -> Times.timeWithOffset(number(raw, "time"), number(raw, "offset"));
      case DATETIME ->
          Instant.EPOCH.plus(
              Duration.ofDays(number(raw, "date")).plus(number(raw, "time"), MICROS));
      case INTERVAL ->
          Times.interval(number(raw, "months"), number(raw, "hours"), number(raw, "micros"));
      default -> throw new AssertionError(this);
    };
  }

  static BigDecimal unscaled(Object bytes, int scale) {
    return new BigDecimal(new BigInteger(bytes(bytes)), scale);
  }

  private static byte[] bytes(Object raw) {
    return raw instanceof byte[] bytes ? bytes : BytesEncoding.BASE64.decode(Texts.of(raw));
  }

  private static Object bits(byte[] bytes, SpannerType target) {
    return target == SpannerType.BYTES ? bytes : new BigDecimal(new BigInteger(1, bytes));
  }

  private static List<String> members(String set) {
    return set.isEmpty() ? List.of() : List.of(set.split(",", -1));
  }

  private static long number(Object record, String name) {
    return Numbers.int64(field(record, name));
  }

  private static Object field(Object record, String name) {
    Object value = record instanceof Map<?, ?> fields ? fields.get(name) : null;
    if (value == null) {
      throw new Refusal("lacks the field " + name + " that its type has");
    }
    return value;
  }
}
