package dev.spanline.source.publish;

import com.google.protobuf.Value;
import dev.spanline.common.Rfc3339;
import dev.spanline.common.change.ColumnType;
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
enum Scalar {
  BOOL,
  INT64,
  FLOAT32,
  FLOAT64,
  NUMERIC,
  BYTES,
  DATE,
  TIMESTAMP,
  TEXT;

  private static final int YEAR_DIGITS = 4;
  private static final int WHOLE_SECONDS_LENGTH = "2026-01-31T12:00:00Z".length();

  /** Follows the schemas that {@link ColumnType} gives. */
  static Scalar of(ColumnType type) {
    return switch (type.code()) {
      case "BOOL" -> BOOL;
      case "INT64", "ENUM", "PG_OID" -> INT64;
      case "FLOAT32" -> FLOAT32;
      case "FLOAT64" -> FLOAT64;
      case "NUMERIC" -> NUMERIC;
      case "BYTES", "PROTO" -> BYTES;
      case "DATE" -> DATE;
      case "TIMESTAMP" -> TIMESTAMP;
      default -> TEXT;
    };
  }

  Object parse(String text) {
    return switch (this) {
      case BOOL -> bool(text);
      case INT64 -> Long.valueOf(text);
      case FLOAT32 -> Float.valueOf((float) Double.parseDouble(text));
      case FLOAT64 -> Double.valueOf(text);
      case NUMERIC -> new BigDecimal(text).setScale(ColumnType.NUMERIC_SCALE);
      case BYTES -> Base64.getDecoder().decode(text);
      case DATE -> date(Rfc3339.parseDate(withFullYear(text)));
      case TIMESTAMP -> isCanonical(text) ? text : Instant.parse(withFullYear(text)).toString();
      case TEXT -> text;
    };
  }

  Object of(double number) {
    return switch (this) {
      case FLOAT32 -> Float.valueOf((float) number);
      case FLOAT64 -> Double.valueOf(number);
      default -> parse(BigDecimal.valueOf(number).stripTrailingZeros().toPlainString());
    };
  }

  /** The reverse of {@link #parse}, for the keys of a read. */
  Value encode(Object value) {
    Value.Builder encoded = Value.newBuilder();
    if (value instanceof Boolean flag) {
      encoded.setBoolValue(flag);
    } else if ((this == FLOAT32 || this == FLOAT64) && isFinite((Number) value)) {
      // Adding zero turns -0.0 into 0.0, which is the same key.
      encoded.setNumberValue(((Number) value).doubleValue() + 0.0);
    } else {
      encoded.setStringValue(text(value));
    }
    return encoded.build();
  }

  private String text(Object value) {
    return switch (this) {
      case NUMERIC -> ((BigDecimal) value).toPlainString();
      case BYTES -> Base64.getEncoder().encodeToString((byte[]) value);
      case DATE -> LocalDate.ofInstant(((Date) value).toInstant(), ZoneOffset.UTC).toString();
      default -> value.toString();
    };
  }

  private static boolean isFinite(Number number) {
    return Double.isFinite(number.doubleValue());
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
