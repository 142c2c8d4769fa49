package dev.spanline.sink.convert;

import com.google.cloud.ByteArray;
import com.google.cloud.Date;
import com.google.cloud.Timestamp;
import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.SpannerType;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Wraps converted values for the client. Protos and enums travel as their bytes and numbers. */
final class SpannerValues {
  private SpannerValues() {}

  static Value scalar(SpannerType type, @Nullable Object value) {
    return switch (type) {
      case BOOL -> Value.bool((Boolean) value);
      case INT64, ENUM -> Value.int64((Long) value);
      case FLOAT32 -> Value.float32((Float) value);
      case FLOAT64 -> Value.float64((Double) value);
      case NUMERIC -> Value.numeric((BigDecimal) value);
      case PG_NUMERIC -> Value.pgNumeric((String) value);
      case STRING -> Value.string((String) value);
      case BYTES, PROTO -> Value.bytes((ByteArray) value);
      case JSON -> Value.json((String) value);
      case PG_JSONB -> Value.pgJsonb((String) value);
      case DATE -> Value.date((Date) value);
      case TIMESTAMP -> Value.timestamp((Timestamp) value);
      case UUID -> Value.uuid((UUID) value);
      case PG_OID, OTHER -> throw unwritable();
    };
  }

  static Value array(SpannerType type, @Nullable List<?> values) {
    return switch (type) {
      case BOOL -> Value.boolArray(SpannerValues.<Boolean>typed(values));
      case INT64, ENUM -> Value.int64Array(SpannerValues.<Long>typed(values));
      case FLOAT32 -> Value.float32Array(SpannerValues.<Float>typed(values));
      case FLOAT64 -> Value.float64Array(SpannerValues.<Double>typed(values));
      case NUMERIC -> Value.numericArray(typed(values));
      case PG_NUMERIC -> Value.pgNumericArray(typed(values));
      case STRING -> Value.stringArray(typed(values));
      case BYTES, PROTO -> Value.bytesArray(typed(values));
      case JSON -> Value.jsonArray(typed(values));
      case PG_JSONB -> Value.pgJsonbArray(typed(values));
      case DATE -> Value.dateArray(typed(values));
      case TIMESTAMP -> Value.timestampArray(typed(values));
      case UUID -> Value.uuidArray(typed(values));
      case PG_OID, OTHER -> throw unwritable();
    };
  }

  static Refusal unwritable() {
    return new Refusal(
        "is for a type that cannot be written",
        "Change the type, or drop the column by a mapping.");
  }

  @SuppressWarnings("unchecked") // The converter made each element for this same type.
  private static <T> @Nullable List<T> typed(@Nullable List<?> values) {
    return (List<T>) values;
  }
}
