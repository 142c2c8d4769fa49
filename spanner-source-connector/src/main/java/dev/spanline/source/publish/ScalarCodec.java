package dev.spanline.source.publish;

import com.google.protobuf.Value;
import com.google.protobuf.util.Values;
import dev.spanline.common.Rfc3339;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.spanner.SpannerType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.Date;
import java.util.concurrent.TimeUnit;

/**
 * Converts between the API's text for a value and what Connect holds. A value has one form, whether
 * it comes from the stream or from a read; else one key could land in two Kafka partitions.
 */
record ScalarCodec(SpannerType type) {
  private static final int YEAR_DIGITS = 4;
  private static final int WHOLE_SECONDS_LENGTH = "2026-01-31T12:00:00Z".length();

  /** Follows the schemas that {@link ColumnType} gives. */
  Object parse(String text) {
    return switch (type) {
      case BOOL -> bool(text);
      case INT64, ENUM, PG_OID -> Long.valueOf(text);
      case FLOAT32 -> Float.valueOf((float) Double.parseDouble(text));
      case FLOAT64 -> Double.valueOf(text);
      case NUMERIC -> new BigDecimal(text).setScale(ColumnType.NUMERIC_SCALE);
      case BYTES, PROTO -> Base64.getDecoder().decode(text);
      case DATE -> date(Rfc3339.parseDate(withFullYear(text)));
      case TIMESTAMP -> isCanonical(text) ? text : Instant.parse(withFullYear(text)).toString();
      case STRING, PG_NUMERIC, JSON, PG_JSONB, UUID, OTHER -> text;
    };
  }

  Object of(double number) {
    if (type == SpannerType.FLOAT32) {
      return (float) number;
    }
    if (type == SpannerType.FLOAT64) {
      return number;
    }
    return parse(BigDecimal.valueOf(number).stripTrailingZeros().toPlainString());
  }

  /** The reverse of {@link #parse}, for the keys of a read. */
  Value encode(Object value) {
    return switch (type) {
      case BOOL -> Values.of((boolean) value);
      case FLOAT32, FLOAT64 -> {
        double number = ((Number) value).doubleValue();
        // Adding zero turns -0.0 into 0.0, which is the same key.
        yield Double.isFinite(number) ? Values.of(number + 0.0) : Values.of(value.toString());
      }
      case NUMERIC -> Values.of(((BigDecimal) value).toPlainString());
      case BYTES, PROTO -> Values.of(Base64.getEncoder().encodeToString((byte[]) value));
      case DATE ->
          Values.of(LocalDate.ofInstant(((Date) value).toInstant(), ZoneOffset.UTC).toString());
      case INT64, ENUM, PG_OID, TIMESTAMP, STRING, PG_NUMERIC, JSON, PG_JSONB, UUID, OTHER ->
          Values.of(value.toString());
    };
  }

  private static Boolean bool(String text) {
    if (!text.equals("true") && !text.equals("false")) {
      throw new IllegalArgumentException();
    }
    return Boolean.valueOf(text);
  }

  private static Date date(LocalDate day) {
    return Date.from(Instant.ofEpochSecond(TimeUnit.DAYS.toSeconds(day.toEpochDay())));
  }

  private static String withFullYear(String text) {
    int digits = text.indexOf('-');
    return digits > 0 && digits < YEAR_DIGITS ? "0".repeat(YEAR_DIGITS - digits) + text : text;
  }

  /** Whether it is what {@link Instant} prints: UTC, with the fewest of 0, 3, 6 or 9 decimals. */
  private static boolean isCanonical(String text) {
    int length = text.length();
    if (length < WHOLE_SECONDS_LENGTH || text.charAt(YEAR_DIGITS) != '-' || !text.endsWith("Z")) {
      return false;
    }
    int decimals = length - WHOLE_SECONDS_LENGTH - 1;
    return decimals == -1 || (decimals > 0 && decimals % 3 == 0 && !text.endsWith("000Z"));
  }
}
