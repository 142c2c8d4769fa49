package dev.spanline.tools.replay;

import static dev.spanline.common.sink.ResentHeaders.FIRST_OFFSET;
import static dev.spanline.common.sink.ResentHeaders.FIRST_TIMESTAMP;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Ascii;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** A record of a dead-letter topic, and what Connect's headers say about it. */
public record DeadLetter(ConsumerRecord<byte[], byte[]> record) {
  private static final String CONTEXT = "__connect.errors.";
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> TABLE_FIELDS =
      List.of(
          "/source_metadata/table",
          "/_metadata_table",
          "/message/_metadata_table",
          "/source/table",
          "/payload/source/table");
  private static final Pattern COORDINATES =
      Pattern.compile("^The record at offset \\d+ of \\S+ cannot be written\\. ");

  /** Where the sink had read it; the timestamp tells a topic from an earlier one of its name. */
  record OriginalRecord(String topic, int partition, long offset, long timestamp) {
    @Override
    public String toString() {
      return "offset %d of %s-%d".formatted(offset, topic, partition);
    }
  }

  /** Empty if the sink ran without context headers. */
  Optional<OriginalRecord> origin() {
    Optional<Long> partition = number(CONTEXT + "partition");
    Optional<Long> offset = number(CONTEXT + "offset");
    return text(CONTEXT + "topic")
        .filter(topic -> partition.isPresent() && offset.isPresent())
        .map(
            topic ->
                new OriginalRecord(
                    topic,
                    partition.orElseThrow().intValue(),
                    offset.orElseThrow(),
                    record.timestamp()));
  }

  /** Connectors can share a dead-letter topic. A letter that names none may be anyone's. */
  public boolean belongsTo(String connector) {
    return text(CONTEXT + "connector.name").map(connector::equals).orElse(true);
  }

  /** The same text for every record that failed for the same reason. */
  public String cause() {
    return text(CONTEXT + "exception.message")
        .or(() -> text(CONTEXT + "exception.class.name"))
        .map(
            message -> COORDINATES.matcher(message).replaceFirst("").replaceAll("\\p{Cntrl}+", " "))
        .map(message -> isUnconverted() ? message.strip() + " " + converterAdvice() : message)
        .orElse("No cause was recorded.");
  }

  /** The place that it came from, for messages. */
  String place() {
    return origin().map(OriginalRecord::toString).orElse("an unknown place");
  }

  /** Whether it has been resent before, and has failed again. */
  boolean hasFailedAgain() {
    return text(FIRST_TIMESTAMP).isPresent();
  }

  /** By its topic's name, or for JSON by the event's own word. */
  boolean isOfTable(String table) {
    String wanted = "." + Ascii.toLowerCase(table);
    return Stream.concat(text(CONTEXT + "topic").stream(), tableNames())
        .anyMatch(name -> ("." + Ascii.toLowerCase(name)).endsWith(wanted));
  }

  /** The same letter, to stand at the end of its partition again. */
  ProducerRecord<byte[], byte[]> again() {
    return new ProducerRecord<>(
        record.topic(),
        record.partition(),
        record.timestamp() < 0 ? null : record.timestamp(),
        record.key(),
        record.value(),
        record.headers());
  }

  Instant firstPublished() {
    return Instant.ofEpochMilli(number(FIRST_TIMESTAMP).orElse(record.timestamp()));
  }

  /** The record as the sink first saw it; a null partition is chosen by the key. */
  ProducerRecord<byte[], byte[]> resentTo(String topic, @Nullable Integer partition) {
    RecordHeaders headers = new RecordHeaders();
    for (Header header : record.headers()) {
      if (!header.key().startsWith(CONTEXT) && !header.key().equals(FIRST_TIMESTAMP)) {
        headers.add(header);
      }
    }
    headers.add(FIRST_TIMESTAMP, Long.toString(firstPublished().toEpochMilli()).getBytes(UTF_8));
    if (headers.lastHeader(FIRST_OFFSET) == null) {
      number(CONTEXT + "offset")
          .ifPresent(first -> headers.add(FIRST_OFFSET, first.toString().getBytes(UTF_8)));
    }
    return new ProducerRecord<>(topic, partition, record.key(), record.value(), headers);
  }

  private Stream<String> tableNames() {
    try {
      JsonNode value = JSON.readTree(Objects.requireNonNullElse(record.value(), new byte[0]));
      return TABLE_FIELDS.stream().map(value::at).filter(JsonNode::isTextual).map(JsonNode::asText);
    } catch (IOException notJson) {
      return Stream.empty();
    }
  }

  private boolean isUnconverted() {
    return text(CONTEXT + "stage").filter(stage -> stage.endsWith("_CONVERTER")).isPresent();
  }

  /** Connect's message often ends at a colon, and the cause behind it may quote a value. */
  private String converterAdvice() {
    String key = Ascii.toLowerCase(text(CONTEXT + "stage").orElse("")).replace('_', '.');
    byte[] data = key.startsWith("key") ? record.key() : record.value();
    boolean framed = data != null && data.length > 0 && data[0] == 0;
    return "The sink's "
        + key
        + " cannot read it"
        + (framed ? "; it looks like Avro from a schema registry." : ".")
        + " Check that setting.";
  }

  private Optional<Long> number(String header) {
    return text(header).filter(text -> text.matches("\\d{1,18}")).map(Long::valueOf);
  }

  private Optional<String> text(String header) {
    return Optional.ofNullable(record.headers().lastHeader(header))
        .map(Header::value)
        .map(bytes -> new String(bytes, UTF_8));
  }
}
