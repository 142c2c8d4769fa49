package dev.spanline.sink.convert;

import com.google.cloud.ByteArray;
import com.google.cloud.spanner.Value;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.common.spanner.Table;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts by the type of the target column. */
public record ValueConverter(BytesEncoding bytesEncoding, Set<LossyConversion> allowed) {
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");
  private static final int UUID_BYTES = 16;

  /**
   * A value of exactly the column's type.
   *
   * @param raw a Boolean, Long, Float, Double, BigDecimal, String or byte[], or a List or Map of
   *     such
   * @throws BadRecordException if the column cannot hold the value as it is
   */
  public Value convert(@Nullable Object raw, SourceType type, Table table, Column column) {
    try {
      Object value = read(raw, type, column);
      if (value == null && !column.nullable()) {
        throw new Refusal(
            "is NULL", "Drop the NOT NULL constraint, or correct the value at the source.");
      }
      return column.array()
          ? SpannerValues.array(column.type(), value == null ? null : elements(value, column))
          : SpannerValues.scalar(column.type(), value == null ? null : scalar(value, column));
    } catch (Refusal e) {
      throw new BadRecordException(
          "The value for %s.%s (%s) %s."
              .formatted(table, column.name(), column.declaredType(), e.getMessage()),
          e.remedy());
    }
  }

  private static @Nullable Object read(@Nullable Object raw, SourceType type, Column column) {
    if (raw instanceof List<?> list) {
      List<@Nullable Object> values = new ArrayList<>(list.size());
      list.forEach(element -> values.add(read(element, type, column)));
      return values;
    }
    // Datastream wraps each level and each element of an array in one recursive record.
    if (raw instanceof Map<?, ?> map && isArrayLevel(map)) {
      Object nested = map.get("nestedArray");
      return read(nested != null ? nested : map.get("elementValue"), type, column);
    }
    try {
      return raw == null ? null : type.read(raw, column);
    } catch (ArithmeticException | DateTimeException | NumberFormatException e) {
      throw new Refusal("is outside the range of its source type");
    }
  }

  private static boolean isArrayLevel(Map<?, ?> map) {
    return map.size() == 2 && map.containsKey("nestedArray") && map.containsKey("elementValue");
  }

  private List<@Nullable Object> elements(Object value, Column column) {
    List<@Nullable Object> elements = new ArrayList<>();
    for (Object element : list(value)) {
      if (element instanceof List && !isJson(column.type())) {
        throw new Refusal("is an array of arrays", "Make the column JSON.");
      }
      elements.add(element == null ? null : scalar(element, column));
    }
    return elements;
  }

  private static List<?> list(Object value) {
    if (value instanceof List<?> list) {
      return list;
    }
    try {
      if (Json.parse(Texts.of(value)) instanceof List<?> list) {
        return list;
      }
    } catch (Json.MalformedException e) {
      throw SourceType.undeclared("is not an array, unless it is of MySQL's type set");
    }
    throw new Refusal("is not an array");
  }

  private Object scalar(Object value, Column column) {
    return switch (column.type()) {
      case BOOL -> Numbers.bool(value, allowed);
      case INT64, ENUM -> Numbers.int64(value);
      case FLOAT32 -> Numbers.float32(value, allowed);
      case FLOAT64 -> Numbers.float64(value, allowed);
      case NUMERIC -> Numbers.numeric(value, allowed);
      case PG_NUMERIC -> Numbers.pgNumeric(value, allowed);
      case STRING -> string(value, column.maxLength());
      case BYTES, PROTO -> bytes(value, column.maxLength());
      case JSON -> json(value, allowed.contains(LossyConversion.JSON));
      case PG_JSONB -> json(value, false);
      case DATE -> Times.date(value, allowed);
      case TIMESTAMP -> Times.timestamp(value, allowed);
      case UUID -> uuid(value);
      case PG_OID, OTHER -> throw SpannerValues.unwritable();
    };
  }

  private static String string(Object value, int maxLength) {
    String text = Texts.wellFormed(Texts.of(value));
    if (text.length() > maxLength) {
      requireLength(text.codePointCount(0, text.length()), maxLength, "characters");
    }
    return text;
  }

  private ByteArray bytes(Object value, int maxLength) {
    byte[] bytes;
    if (value instanceof byte[] given) {
      bytes = given;
    } else if (value instanceof String text) {
      bytes = bytesEncoding.decode(text);
    } else if (value instanceof Number && Numbers.decimal(value).scale() <= 0) {
      // MySQL's BIT, in the fewest bytes of two's complement, as the template writes it.
      bytes = Numbers.decimal(value).toBigInteger().toByteArray();
    } else {
      throw new Refusal("is not bytes, text or an integer");
    }
    requireLength(bytes.length, maxLength, "bytes");
    return ByteArray.copyFrom(bytes);
  }

  private static void requireLength(int length, int maxLength, String unit) {
    if (length > maxLength) {
      throw new Refusal(
          "has %d %s, and the column holds %d".formatted(length, unit, maxLength),
          "Widen the column, or shorten the value at the source.");
    }
  }

  private static String json(Object value, boolean round) {
    boolean isText = value instanceof String || value instanceof Json.Text;
    return Texts.wellFormed(Json.checked(isText ? Texts.of(value) : Json.write(value), round));
  }

  private static UUID uuid(Object value) {
    Object raw =
        value instanceof String text && UUID_TEXT.matcher(text).matches()
            ? HexFormat.of().parseHex(text.replace("-", ""))
            : value;
    if (!(raw instanceof byte[] bytes) || bytes.length != UUID_BYTES) {
      throw new Refusal("is not a UUID");
    }
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong());
  }

  private static boolean isJson(SpannerType type) {
    return type == SpannerType.JSON || type == SpannerType.PG_JSONB;
  }
}
