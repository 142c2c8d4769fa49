package dev.spanline.tools.verify;

import com.google.common.base.Splitter;
import dev.spanline.common.cdc.Infinity;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.tools.jdbc.ValueKind;
import java.math.BigInteger;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says what a copy's column must show for a value that was read over JDBC. It shares no code with
 * the sinks' conversions, so that a fault in those shows as a difference.
 */
final class JdbcSpelling {
  private JdbcSpelling() {}

  /** How to compare. Text in the copy may be a number or a time that has several spellings. */
  static ColumnType comparedAs(ValueKind source, ColumnType copy) {
    if (source == ValueKind.BITS && copy.element() == SpannerType.BYTES) {
      return new ColumnType(CellFormat.BITS, copy.array());
    }
    return copy.element() != SpannerType.STRING
        ? copy
        : new ColumnType(
            switch (source) {
              case DECIMAL, UNSIGNED -> SpannerType.PG_NUMERIC.name();
              case FLOAT -> SpannerType.FLOAT32.name();
              case DOUBLE -> SpannerType.FLOAT64.name();
              case JSON -> SpannerType.JSON.name();
              case TIMESTAMP -> CellFormat.TIMESTAMP_TEXT;
              case TIME -> CellFormat.TIME;
              case DATE -> CellFormat.DATE_TEXT;
              case BYTES -> CellFormat.BYTES_TEXT;
              case BOOLEAN, INTEGER, TEXT, SET, BITS, OTHER -> copy.code();
            },
            copy.array());
  }

  static @Nullable Object of(
      @Nullable Object value, ValueKind source, ColumnType copy, String binaryMode) {
    if (value instanceof List<?> elements) {
      return elements.stream().map(element -> of(element, source, copy, binaryMode)).toList();
    }
    if (!(value instanceof String text)) {
      return null;
    }
    SpannerType type = copy.element();
    boolean number =
        type == SpannerType.INT64 || type == SpannerType.NUMERIC || type == SpannerType.PG_NUMERIC;
    return switch (source) {
      case BOOLEAN -> number ? Map.of("true", "1", "false", "0").getOrDefault(text, text) : text;
      case INTEGER ->
          type == SpannerType.BOOL
              ? Map.of("1", "true", "0", "false").getOrDefault(text, text)
              : text;
      case SET -> copy.array() ? Splitter.on(',').omitEmptyStrings().splitToList(text) : text;
      case BITS -> number ? new BigInteger(1, Base64.getDecoder().decode(text)).toString() : text;
      case BYTES -> copy.code().equals(CellFormat.BYTES_TEXT) ? encoded(text, binaryMode) : text;
      case DATE, TIMESTAMP -> time(text, source, copy);
      case FLOAT ->
          copy.code().equals(CellFormat.WIDENED_FLOAT)
              ? Double.toString(Float.parseFloat(text))
              : text;
      case UNSIGNED, DECIMAL, DOUBLE, TEXT, JSON, TIME, OTHER -> text;
    };
  }

  private static String encoded(String base64, String mode) {
    return switch (mode) {
      case "hex" -> HexFormat.of().formatHex(Base64.getDecoder().decode(base64));
      case "base64-url-safe" ->
          Base64.getUrlEncoder().encodeToString(Base64.getDecoder().decode(base64));
      default -> base64;
    };
  }

  private static String time(String text, ValueKind source, ColumnType copy) {
    boolean instant =
        copy.element() == SpannerType.TIMESTAMP || copy.code().equals(CellFormat.DATETIME);
    Infinity infinity = Infinity.ofText(text);
    if (infinity != null) {
      return instant
          ? infinity.bound().toString()
          : copy.element() == SpannerType.DATE ? infinity.boundDate().toString() : text;
    }
    return instant && source == ValueKind.DATE ? text + "T00:00:00Z" : text;
  }
}
