package dev.spanline.tools.verify;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.spanner.SpannerType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Spells values so that two have the same text exactly if the copy holds the source's value. */
enum CellFormat {
  EXACT,
  /** Without what BigQuery cannot hold: nanoseconds, NULL elements, and NULL for an array. */
  AS_IN_BIGQUERY;

  // Codes of column types beyond Spanner's: BigQuery's own, and those of JdbcSpelling.
  static final String TIME = "TIME";
  static final String DATETIME = "DATETIME";
  static final String BITS = "BITS";
  static final String WIDENED_FLOAT = "WIDENED_FLOAT";
  static final String BYTES_TEXT = "BYTES_TEXT";
  static final String DATE_TEXT = "DATE_TEXT";
  static final String TIMESTAMP_TEXT = "TIMESTAMP_TEXT";

  private static final Map<String, String> DEBEZIUM_NUMERICS =
      Map.of("NAN", "NaN", "POSITIVE_INFINITY", "Infinity", "NEGATIVE_INFINITY", "-Infinity");

  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  String text(ColumnType type, @Nullable Object value) {
    if (value instanceof List<?> elements) {
      return elements.stream()
          .filter(element -> element != null || this == EXACT)
          .map(element -> text(type, element))
          .collect(Collectors.joining(",", "[", "]"));
    }
    if (value == null) {
      return type.array() && this == AS_IN_BIGQUERY ? "[]" : "NULL";
    }
    String text =
        type.element() == SpannerType.PG_NUMERIC
            ? DEBEZIUM_NUMERICS.getOrDefault(value.toString(), value.toString())
            : value.toString();
    try {
      return scalar(type, text);
    } catch (IllegalArgumentException | DateTimeException | JsonProcessingException e) {
      // PostgreSQL's NaN, or a copy's column of another type.
      return quoted(text);
    }
  }

  private String scalar(ColumnType type, String value) throws JsonProcessingException {
    return switch (type.code()) {
      case TIME -> value.replaceFirst("(\\.\\d*[1-9])0*Z?$|(\\.0*)?Z?$", "$1");
      case DATE_TEXT -> value.replace("Z", "");
      case DATETIME, TIMESTAMP_TEXT ->
          scalar(SpannerType.TIMESTAMP, value.endsWith("Z") ? value : value + "Z");
      // Debezium leaves out the zero bytes in front of some.
      case BITS -> new BigInteger(1, Base64.getDecoder().decode(value)).toString();
      case WIDENED_FLOAT -> scalar(SpannerType.FLOAT64, value);
      default -> scalar(type.element(), value);
    };
  }

  private String scalar(SpannerType type, String value) throws JsonProcessingException {
    return switch (type) {
      case INT64, NUMERIC, PG_NUMERIC -> new BigDecimal(value).stripTrailingZeros().toPlainString();
      // Adding zero turns -0 into 0.
      case FLOAT32 -> Float.toString((float) Double.parseDouble(value) + 0f);
      case FLOAT64 -> Double.toString(Double.parseDouble(value) + 0d);
      case TIMESTAMP ->
          Instant.parse(value)
              .truncatedTo(this == EXACT ? ChronoUnit.NANOS : ChronoUnit.MICROS)
              .toString();
      case JSON, PG_JSONB -> "JSON " + json(JSON.readTree(value));
      case BOOL, STRING, BYTES, DATE, UUID, PROTO, ENUM, PG_OID, OTHER -> quoted(value);
    };
  }

  /** Each service orders members and spells numbers in its own way. */
  private static String json(JsonNode node) {
    if (node.isObject()) {
      return node.propertyStream()
          .map(member -> quoted(member.getKey()) + ":" + json(member.getValue()))
          .sorted()
          .collect(Collectors.joining(",", "{", "}"));
    }
    if (node.isArray()) {
      return node.valueStream().map(CellFormat::json).collect(Collectors.joining(",", "[", "]"));
    }
    return node.isNumber() ? node.decimalValue().stripTrailingZeros().toString() : node.toString();
  }

  private static String quoted(String text) {
    return TextNode.valueOf(text).toString();
  }
}
