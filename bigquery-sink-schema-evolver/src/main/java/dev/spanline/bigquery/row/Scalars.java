package dev.spanline.bigquery.row;

import static dev.spanline.bigquery.schema.BigQueryType.BIGNUMERIC;
import static dev.spanline.bigquery.schema.BigQueryType.BOOL;
import static dev.spanline.bigquery.schema.BigQueryType.BYTES;
import static dev.spanline.bigquery.schema.BigQueryType.DATE;
import static dev.spanline.bigquery.schema.BigQueryType.DATETIME;
import static dev.spanline.bigquery.schema.BigQueryType.FLOAT64;
import static dev.spanline.bigquery.schema.BigQueryType.INT64;
import static dev.spanline.bigquery.schema.BigQueryType.JSON;
import static dev.spanline.bigquery.schema.BigQueryType.NUMERIC;
import static dev.spanline.bigquery.schema.BigQueryType.STRING;
import static dev.spanline.bigquery.schema.BigQueryType.TIME;
import static dev.spanline.bigquery.schema.BigQueryType.TIMESTAMP;

import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.common.cdc.LogicalType;
import dev.spanline.common.change.SchemaParameters;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Date;
import java.util.OptionalInt;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The type mapping: which column type takes a Connect value that is not nested, in what form. */
final class Scalars {
  /** Writes a value as the protobuf field of that number. */
  interface Writer {
    void write(RowBuffer out, int field, Object value);
  }

  record ColumnCodec(BigQueryType type, Writer writer) {}

  static final ColumnCodec BOOLEAN = new ColumnCodec(BOOL, (out, n, v) -> out.bool(n, (Boolean) v));
  static final ColumnCodec INTEGER = integer(INT64, Scalars::asLong);
  static final ColumnCodec FLOAT =
      new ColumnCodec(FLOAT64, (out, n, v) -> out.float64(n, asDouble(v)));
  static final ColumnCodec TEXT = new ColumnCodec(STRING, (out, n, v) -> out.string(n, (String) v));
  static final ColumnCodec BINARY = new ColumnCodec(BYTES, (out, n, v) -> out.bytes(n, asBytes(v)));
  static final ColumnCodec EPOCH_MILLIS =
      integer(TIMESTAMP, v -> Math.multiplyExact(asLong(v), 1000L));

  static final ColumnCodec UNSIGNED =
      new ColumnCodec(NUMERIC, (out, n, v) -> out.string(n, Long.toUnsignedString(asLong(v))));

  private final Losses losses;
  private final BigQueryType jsonType;

  Scalars(Losses losses, boolean jsonAsString) {
    this.losses = losses;
    this.jsonType = jsonAsString ? STRING : JSON;
  }

  Losses losses() {
    return losses;
  }

  /** For any value that columns cannot mirror. */
  ColumnCodec asJson() {
    return new ColumnCodec(jsonType, (out, n, v) -> out.string(n, JsonText.of(v)));
  }

  /** Null for a struct, array or map. */
  @Nullable ColumnCodec of(Schema schema, String column) {
    LogicalType type = LogicalType.of(schema);
    ColumnCodec logical = type == null ? null : logical(type, schema, column);
    if (logical != null) {
      return logical;
    }
    return switch (schema.type()) {
      case BOOLEAN -> BOOLEAN;
      case INT8, INT16, INT32, INT64 -> INTEGER;
      case FLOAT32, FLOAT64 -> FLOAT;
      case STRING -> TEXT;
      case BYTES -> BINARY;
      case ARRAY, MAP, STRUCT -> null;
    };
  }

  /** Null for a type that is written as its underlying value. */
  private @Nullable ColumnCodec logical(LogicalType type, Schema schema, String column) {
    return switch (type) {
      case CONNECT_DECIMAL -> decimal(schema);
      case CONNECT_DATE, DATE -> time(DATE, type, column);
      case CONNECT_TIMESTAMP, ZONED_TIMESTAMP, ISO_TIMESTAMP -> time(TIMESTAMP, type, column);
      case CONNECT_TIME, TIME, MICRO_TIME, NANO_TIME -> time(TIME, type, column);
      case TIMESTAMP, MICRO_TIMESTAMP, NANO_TIMESTAMP -> time(DATETIME, type, column);
      case JSON -> new ColumnCodec(jsonType, TEXT.writer());
      case VARIABLE_SCALE_DECIMAL ->
          new ColumnCodec(STRING, (out, n, v) -> out.string(n, Meanings.of(type, v).toString()));
      case BITS ->
          new ColumnCodec(
              BYTES, (out, n, v) -> out.bytes(n, LogicalType.bigEndianBits(asBytes(v))));
      case ISO_DATE, MICRO_DURATION, ENUM_SET -> null;
    };
  }

  private static ColumnCodec decimal(Schema schema) {
    int scale = Integer.parseInt(schema.parameters().getOrDefault(Decimal.SCALE_FIELD, "0"));
    OptionalInt precision = SchemaParameters.precision(schema);
    int wholeDigits = precision.isPresent() ? precision.getAsInt() - scale : 38;
    if (scale <= 9 && wholeDigits <= 29) {
      return decimal(NUMERIC, 9);
    }
    return scale <= 38 && wholeDigits <= 38
        ? decimal(BIGNUMERIC, 38)
        : decimal(STRING, Integer.MAX_VALUE);
  }

  private static ColumnCodec decimal(BigQueryType type, int maxScale) {
    return new ColumnCodec(
        type,
        (out, n, v) -> {
          BigDecimal value = (BigDecimal) v;
          // BigQuery would round further digits without a word; this throws instead.
          BigDecimal exact =
              value.scale() > maxScale ? value.setScale(maxScale, RoundingMode.UNNECESSARY) : value;
          out.string(n, exact.toPlainString());
        });
  }

  /** Its writer throws a {@link Misfit} for a value outside the column type's range. */
  private ColumnCodec time(BigQueryType type, LogicalType logical, String column) {
    return integer(type, v -> Times.encode(type, Meanings.of(logical, v), losses, column));
  }

  static ColumnCodec integer(BigQueryType type, ToLongFunction<Object> toLong) {
    return new ColumnCodec(type, (out, n, v) -> out.int64(n, toLong.applyAsLong(v)));
  }

  /** Connect's dates and times are all {@link Date}s that count milliseconds. */
  @SuppressWarnings("JavaUtilDate")
  static long asLong(Object value) {
    return value instanceof Date date ? date.getTime() : ((Number) value).longValue();
  }

  static byte[] asBytes(Object value) {
    return value instanceof ByteBuffer buffer ? Utils.toArray(buffer) : (byte[]) value;
  }

  private static double asDouble(Object value) {
    return ((Number) value).doubleValue();
  }
}
