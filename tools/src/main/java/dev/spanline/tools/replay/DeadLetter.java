package dev.spanline.tools.replay;

import static dev.spanline.common.sink.ResentHeaders.FIRST_OFFSET;
import static dev.spanline.common.sink.ResentHeaders.FIRST_TIMESTAMP;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** A record of a dead-letter topic, and what Connect's headers say about it. */
record DeadLetter(ConsumerRecord<byte[], byte[]> record) {
  private static final String CONTEXT = "__connect.errors.";
  private static final Pattern COORDINATES =
      Pattern.compile("^The record at offset \\d+ of \\S+ cannot be written\\. ");

  /** Where the sink had read it; the timestamp tells a topic from an earlier one of its name. */
  record OriginalRecord(String topic, int partition, long offset, long timestamp) {}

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
  boolean belongsTo(String connector) {
    return text(CONTEXT + "connector.name").map(connector::equals).orElse(true);
  }

  /** The same text for every record that failed for the same reason. */
  String cause() {
    return text(CONTEXT + "exception.message")
        .or(() -> text(CONTEXT + "exception.class.name"))
        .map(
            message -> COORDINATES.matcher(message).replaceFirst("").replaceAll("\\p{Cntrl}+", " "))
        .orElse("No cause was recorded.");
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

  private Optional<Long> number(String header) {
    return text(header).filter(text -> text.matches("\\d{1,18}")).map(Long::valueOf);
  }

  private Optional<String> text(String header) {
    return Optional.ofNullable(record.headers().lastHeader(header))
        .map(Header::value)
        .map(bytes -> new String(bytes, UTF_8));
  }
}
