package dev.spanline.datastream.file;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.HexFormat;
import java.util.Optional;

/**
 * An event of a file, as the Kafka record that it becomes.
 *
 * @param place the file, and the line or the event's number in it
 * @param key the same for all events of one source row
 */
public record FileEvent(String place, String key, String value) {
  static final String NOT_AN_EVENT =
      "This is not a Datastream event: it has neither source_metadata.table with a payload, nor"
          + " _metadata_table.";

  /** Empty unless this is a native event, a flattened one, or a dead letter that holds one. */
  static Optional<FileEvent> of(String place, JsonNode json) {
    JsonNode metadata = json.path("source_metadata");
    if (metadata.hasNonNull("table") && json.path("payload").isObject()) {
      String key = key(metadata, "", json.path("payload"), json.path("uuid"));
      return Optional.of(new FileEvent(place, key, json.toString()));
    }
    JsonNode flat = json.has("_metadata_table") ? json : json.path("message");
    if (flat.hasNonNull("_metadata_table")) {
      String key = key(flat, "_metadata_", flat, flat.path("_metadata_uuid"));
      return Optional.of(new FileEvent(place, key, json.toString()));
    }
    return Optional.empty();
  }

  /** The same JSON in a spelling that survives a terminal of any encoding. */
  public String asciiValue() {
    StringBuilder text = new StringBuilder(value.length());
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c < 0x80) {
        text.append(c);
      } else {
        text.append("\\u").append(HexFormat.of().toHexDigits(c));
      }
    }
    return text.toString();
  }

  private static String key(JsonNode metadata, String prefix, JsonNode row, JsonNode uuid) {
    JsonNode schema = metadata.path(prefix + "schema");
    ArrayNode key = JsonNodeFactory.instance.arrayNode();
    key.add((schema.isTextual() ? schema : metadata.path(prefix + "database")).asText(""));
    key.add(metadata.path(prefix + "table").asText());
    JsonNode columns = metadata.path(prefix + "primary_keys");
    columns.forEach(column -> key.add(row.get(column.asText())));
    if (columns.isEmpty()) {
      JsonNode rowId = metadata.path(prefix + "row_id");
      key.add((rowId.isTextual() ? rowId : uuid).asText(""));
    }
    return key.toString();
  }
}
