package dev.spanline.sink.convert;

import static java.time.temporal.ChronoUnit.MICROS;
import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.NANOS;

import com.google.common.primitives.Bytes;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a raw value means in its source. Each type is known by its names in Datastream, Debezium and
 * Connect; an array has the type of its elements.
 */
public enum SourceType {
  PLAIN("plain"),
  FLOAT("float"),
  DOUBLE("double"),
  DECIMAL("decimal"),
  SCALED_DECIMAL("io.debezium.data.VariableScaleDecimal"),
  BYTES("bytes"),
  BITS("io.debezium.data.Bits"),
  JSON("json", "io.debezium.data.Json"),
  SET("set", "io.debezium.data.EnumSet"),
  VARCHAR("varchar"),
  DATE("date", "io.debezium.time.Date", "org.apache.kafka.connect.data.Date"),
  TIMESTAMP_MILLIS(
      "timestamp-millis", "io.debezium.time.Timestamp", "org.apache.kafka.connect.data.Timestamp"),
  TIMESTAMP_MICROS("timestamp-micros", "io.debezium.time.MicroTimestamp"),
  TIMESTAMP_NANOS("timestamp-nanos", "io.debezium.time.NanoTimestamp"),
  CLOCK_MILLIS("time-millis", "io.debezium.time.Time", "org.apache.kafka.connect.data.Time"),
  CLOCK_MICROS("time-interval-micros", "io.debezium.time.MicroTime"),
  CLOCK_NANOS("io.debezium.time.NanoTime"),
  DURATION_MICROS("time-micros", "io.debezium.time.MicroDuration"),
  TIMESTAMP_TZ("timestampTz"),
  TIME_TZ("timeTz"),
  DATETIME("datetime"),
  INTERVAL("interval"),
  /** A 64-bit Datastream value whose Avro logical type, if it had one, a converter dropped. */
  STRIPPED_LONG,
  /** Any value of a Debezium event that has no schema. */
  SCHEMALESS_DEBEZIUM,
  /** Any value of a Spanline change record that has no schema. */
  SCHEMALESS_SPANLINE;

  public static final String KEY = "mapping.column.types";

  private static final Map<String, SourceType> BY_NAME = new HashMap<>();

  static {
    for (SourceType type : values()) {
      Arrays.stream(type.names.split(" ", -1)).forEach(name -> BY_NAME.put(name, type));
    }
    BY_NAME.remove("");
  }

  private final String names;

  SourceType(String... names) {
    this.names = String.join(" ", names);
  }

  public static @Nullable SourceType named(String name) {
    return BY_NAME.get(name);
  }

  /** The names without a package, for messages. */
  public static SortedSet<String> shortNames() {
    return new TreeSet<>(BY_NAME.keySet().stream().filter(name -> !name.contains(".")).toList());
  }

  /** Whether the event itself does not say what the value means, so that a setting may. */
  public boolean isOpen() {
    return this == PLAIN || names.isEmpty();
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
      case BYTES -> bytes(raw);
      case BITS -> bits(bytes(raw), target.type());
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
      case DATE -> LocalDate.ofEpochDay(Numbers.int64(raw));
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

  /** Debezium sends the least significant byte first. */
  private static Object bits(byte[] littleEndian, SpannerType target) {
    byte[] bytes = littleEndian.clone();
    Bytes.reverse(bytes);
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
