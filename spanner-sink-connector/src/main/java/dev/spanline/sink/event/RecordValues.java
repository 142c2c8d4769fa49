package dev.spanline.sink.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spanline.common.cdc.Fields;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.convert.Json;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Map;
import org.apache.kafka.connect.json.JsonConverter;
import org.jspecify.annotations.Nullable;

/** Opens a record's key or value, whichever converter it came through. */
final class RecordValues {
  private static final String USE_CONVERTER =
      "Set value.converter to the one that wrote the topic.";
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private @Nullable JsonConverter withSchemas;

  /** Null for a tombstone or a blank line. */
  @Nullable Fields open(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    if (value instanceof byte[] bytes) {
      return parse(text(ByteBuffer.wrap(bytes)));
    }
    if (value instanceof ByteBuffer bytes) {
      return parse(text(bytes.duplicate()));
    }
    if (value instanceof String text) {
      return parse(text);
    }
    Fields fields = object(value);
    if (isSchemaAndPayload(fields)) {
      throw new BadRecordException(
          "It holds a schema and a payload, which the converter left unread.",
          "Set value.converter.schemas.enable to true, or use StringConverter.");
    }
    return fields;
  }

  private @Nullable Fields parse(String given) {
    String text = given.startsWith(BYTE_ORDER_MARK) ? given.substring(1) : given;
    if (text.isBlank()) {
      return null;
    }
    if (text.charAt(0) == 0) {
      throw binary();
    }
    try {
      Object json = Json.parse(text);
      if (json == null) {
        return null;
      }
      Fields fields = object(json);
      return isSchemaAndPayload(fields) ? withSchema(text, fields) : fields;
    } catch (Json.MalformedException e) {
      throw new BadRecordException(
          "Its value " + e.getMessage() + ".", "Send one whole JSON event in each record.");
    }
  }

  /** What JsonConverter writes when schemas are enabled. */
  private @Nullable Fields withSchema(String text, Fields envelope) {
    if (envelope.get("schema") == null) {
      return open(envelope.get("payload"));
    }
    if (withSchemas == null) {
      withSchemas = new JsonConverter();
      withSchemas.configure(Map.of("replace.null.with.default", "false"), false);
    }
    Object value;
    try {
      value = withSchemas.toConnectData("", text.getBytes(UTF_8)).value();
    } catch (RuntimeException e) {
      // The converter's message can quote values.
      throw new BadRecordException(
          "Its payload does not match the schema beside it.", USE_CONVERTER);
    }
    return open(value);
  }

  private static boolean isSchemaAndPayload(Fields fields) {
    return fields.size() == 2 && fields.has("schema") && fields.has("payload");
  }

  private static Fields object(Object value) {
    Fields fields = Fields.of(value);
    if (fields == null) {
      throw new BadRecordException("Its value is not a Struct or a JSON object.", USE_CONVERTER);
    }
    return fields;
  }

  private static String text(ByteBuffer bytes) {
    try {
      return UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      throw binary();
    }
  }

  private static BadRecordException binary() {
    return new BadRecordException("Its value is not UTF-8 JSON; it may be Avro.", USE_CONVERTER);
  }
}
