package dev.spanline.it.migration;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** Brings a source's value and a copy's to one spelling. It shares no code with the product. */
enum Family {
  NUMBER,
  FLOAT,
  DOUBLE,
  TEXT,
  BYTES,
  BITS,
  JSON,
  DATE,
  INSTANT,
  TIME;

  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  /** {@code hex} says that bytes are spelled so, and not in base64. */
  String spell(Object value, boolean hex) {
    if (value instanceof List<?> elements) {
      return elements.stream().map(element -> spell(element, hex)).toList().toString();
    }
    try {
      return value == null ? "NULL" : spellText(value.toString(), hex);
    } catch (RuntimeException | JsonProcessingException e) {
      return "unreadable " + value;
    }
  }

  private String spellText(String text, boolean hex) throws JsonProcessingException {
    return switch (this) {
      case NUMBER ->
          text.equalsIgnoreCase("NaN")
              ? "NaN"
              : new BigDecimal(text.replaceFirst("^t(rue)?$", "1").replaceFirst("^f(alse)?$", "0"))
                  .stripTrailingZeros()
                  .toPlainString();
      case FLOAT -> Float.toString((float) Double.parseDouble(text));
      case DOUBLE -> Double.toString(Double.parseDouble(text));
      case TEXT -> "'" + text + "'";
      case BYTES ->
          HexFormat.of()
              .formatHex(hex ? HexFormat.of().parseHex(text) : Base64.getDecoder().decode(text));
      case BITS ->
          text.matches("\\d+")
              ? text
              : new BigInteger(1, Base64.getDecoder().decode(text)).toString();
      case JSON -> MAPPER.writeValueAsString(MAPPER.readValue(text, Object.class));
      case DATE ->
          text.replace("-infinity", "0001-01-01")
              .replace("infinity", "9999-12-31")
              .replace("Z", "");
      case INSTANT ->
          instant(
                  text.replace("-infinity", "0001-01-01 00:00:00")
                      .replace("infinity", "9999-12-31 23:59:59.999999"))
              .toString();
      case TIME ->
          (text.contains(".") ? text : text + ".").replaceFirst("0*Z?$", "").replace("Z", "");
    };
  }

  /** BigQuery's TIMESTAMP comes as seconds. */
  private static Instant instant(String text) {
    if (text.contains(":")) {
      return Instant.parse(text.replace(' ', 'T').replaceFirst("(\\+00|Z)?$", "Z"));
    }
    return Instant.EPOCH.plus(
        new BigDecimal(text).movePointRight(6).longValueExact(), ChronoUnit.MICROS);
  }
}
