package dev.spanline.bigquery.row;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.spanline.common.sink.BadRecordException;
import java.util.List;
import java.util.stream.Stream;

/** Recognises Avro that the wrong converter has passed on as text or bytes. */
final class UnreadAvro {
  /** A schema registry's header is a zero byte and the schema's id. */
  private static final int HEADER_BYTES = 5;

  /**
   * A change record's {@code source.connector} as Avro spells it: twice its length, then itself.
   */
  private static final List<String> CONNECTORS =
      Stream.of("spanner", "postgresql", "mysql", "mariadb", "sqlserver", "oracle")
          .map(name -> (char) (2 * name.length()) + name)
          .toList();

  private UnreadAvro() {}

  static void refuse(Object value) {
    if (value instanceof String text && text.length() >= HEADER_BYTES && text.charAt(0) == 0) {
      throw unread("text (StringConverter)");
    }
    // Any binary value may start with a zero, so only a change record can be told.
    if (value instanceof byte[] bytes
        && bytes.length >= HEADER_BYTES
        && bytes[0] == 0
        && CONNECTORS.stream().anyMatch(new String(bytes, ISO_8859_1)::contains)) {
      throw unread("bytes (ByteArrayConverter)");
    }
  }

  private static BadRecordException unread(String form) {
    return new BadRecordException(
        "Its value looks like Avro with a schema registry's header, but was read as " + form + ".",
        "Set value.converter to the converter that wrote the topic, such as AvroConverter.");
  }
}
