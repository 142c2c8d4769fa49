package dev.spanline.sink.convert;

import dev.spanline.common.change.ColumnType;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerType;
import java.util.regex.Pattern;

/** Reads values whose type a converter dropped, where the target column leaves only one meaning. */
final class LostTypes {
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+={0,2}");
  private static final Pattern DIGITS = Pattern.compile("\\d+");

  private LostTypes() {}

  /** Of Datastream's 64-bit types, only timestamp-micros can be meant for a point in time. */
  static Object datastreamLong(Object raw, Column target) {
    return switch (target.type()) {
      case TIMESTAMP, DATE -> SourceType.TIMESTAMP_MICROS.read(raw, target);
      case STRING ->
          throw SourceType.undeclared(
              "is 64 bits that may be a number, a time or a timestamp, since Avro converters drop"
                  + " those logical types");
      default -> raw;
    };
  }

  static Object debezium(Object raw, Column target) {
    if (raw instanceof Long && target.type() == SpannerType.STRING) {
      throw SourceType.undeclared(
          "is an integer in an event with no schema, and so may be a date or a time");
    }
    if (mayBeBinaryDecimal(raw, target) && !isDigits(raw)) {
      throw new Refusal(
          "looks like a binary decimal, whose scale is lost in an event with no schema",
          "Send schemas, or set Debezium's decimal.handling.mode to string.");
    }
    return dateOrRaw(raw, target);
  }

  /** NUMERIC travels as base64, and PostgreSQL's numeric as digits. */
  static Object spanline(Object raw, Column target) {
    if (mayBeBinaryDecimal(raw, target)) {
      if (!isDigits(raw)) {
        return SourceType.unscaled(raw, ColumnType.NUMERIC_SCALE);
      }
      if (target.type() == SpannerType.NUMERIC) {
        throw SourceType.undeclared(
            "reads both as a number and as base64, and the record has no schema");
      }
    }
    return dateOrRaw(raw, target);
  }

  private static Object dateOrRaw(Object raw, Column target) {
    return target.type() == SpannerType.DATE ? SourceType.DATE.read(raw, target) : raw;
  }

  private static boolean mayBeBinaryDecimal(Object raw, Column target) {
    return (target.type() == SpannerType.NUMERIC || target.type() == SpannerType.PG_NUMERIC)
        && raw instanceof String text
        && text.length() % 4 == 0
        && BASE64.matcher(text).matches();
  }

  private static boolean isDigits(Object raw) {
    return DIGITS.matcher(raw.toString()).matches();
  }
}
