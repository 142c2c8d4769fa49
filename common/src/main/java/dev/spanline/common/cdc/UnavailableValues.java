package dev.spanline.common.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spanline.common.config.Keys;
import dev.spanline.common.config.TextRules;
import dev.spanline.common.config.Validation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Recognises what Debezium sends for an unchanged TOAST or BLOB value, in the shape of each type.
 */
public final class UnavailableValues {
  private static final String DEFAULT_PLACEHOLDER = "__debezium_unavailable_value";

  public static final Keys KEYS = new Keys();
  private static final String PLACEHOLDER =
      KEYS.add(
              "debezium.unavailable.value.placeholder",
              ConfigDef.Type.STRING,
              DEFAULT_PLACEHOLDER,
              TextRules.REQUIRED,
              ConfigDef.Importance.LOW)
          .doc(
              "Debezium's unavailable.value.placeholder, which marks values that an update left out.");

  private final byte[] bytes;
  private final List<String> texts;
  private final String uuid;
  private final Map<String, String> hstore;

  public UnavailableValues(String setting) {
    bytes =
        setting.startsWith("hex:")
            ? HexFormat.of().parseHex(setting.substring("hex:".length()))
            : setting.getBytes(UTF_8);
    String text = new String(bytes, UTF_8);
    texts =
        List.of(
            text,
            Base64.getEncoder().encodeToString(bytes),
            Base64.getUrlEncoder().encodeToString(bytes),
            HexFormat.of().formatHex(bytes),
            "{\"" + text + "\":\"" + text + "\"}");
    uuid = UUID.nameUUIDFromBytes(bytes).toString();
    hstore = Map.of(text, text);
  }

  public static UnavailableValues of(AbstractConfig config) {
    return new UnavailableValues(config.getString(PLACEHOLDER));
  }

  public static void validate(Validation validation) {
    if (validation.given(PLACEHOLDER).matches("hex:(?!(\\p{XDigit}{2})+$).*")) {
      validation.reject(PLACEHOLDER, "After hex:, give two hex digits for each byte.");
    }
  }

  /** The columns of a row that hold the placeholder, in the order of {@link Fields#names}. */
  public List<String> columnsIn(@Nullable Object row) {
    List<String> columns = new ArrayList<>();
    if (row instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        if (isPlaceholder(Fields.get(struct, field))) {
          columns.add(field.name());
        }
      }
    } else if (row instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        if (isPlaceholder(entry.getValue())) {
          columns.add(String.valueOf(entry.getKey()));
        }
      }
      Collections.sort(columns);
    }
    return columns;
  }

  private boolean isPlaceholder(@Nullable Object raw) {
    if (raw instanceof String text) {
      return texts.contains(text);
    }
    if (raw instanceof byte[] given) {
      return Arrays.equals(given, bytes);
    }
    if (raw instanceof ByteBuffer given) {
      return given.equals(ByteBuffer.wrap(bytes));
    }
    if (raw instanceof List<?> list) {
      return spellsBytes(list)
          || (list.size() == 1 && (uuid.equals(list.get(0)) || isPlaceholder(list.get(0))));
    }
    return raw instanceof Map && raw.equals(hstore);
  }

  private boolean spellsBytes(List<?> list) {
    return list.size() == bytes.length
        && IntStream.range(0, bytes.length)
            .allMatch(i -> list.get(i) instanceof Number n && n.longValue() == bytes[i]);
  }
}
