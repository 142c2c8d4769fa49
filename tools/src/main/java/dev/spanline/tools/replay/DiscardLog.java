package dev.spanline.tools.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The record of what was given up. It holds no row's values, and is kept for good. */
record DiscardLog(String connector, String deadLetterTopic, String reason) {
  static final String EXPIRED = "They expired before they were resent.";

  String topic() {
    return deadLetterTopic + ".discarded";
  }

  NewTopic definition() {
    return new NewTopic(topic(), Optional.of(1), Optional.empty())
        .configs(Map.of("retention.ms", "-1"));
  }

  ProducerRecord<byte[], byte[]> entry(DeadLetter letter) {
    ObjectNode entry =
        entry(letter.cause()).put("first_published", letter.firstPublished().toString());
    letter
        .origin()
        .ifPresent(
            origin ->
                entry
                    .put("topic", origin.topic())
                    .put("partition", origin.partition())
                    .put("offset", origin.offset()));
    return record(entry);
  }

  ProducerRecord<byte[], byte[]> entryForExpired(long offsets) {
    return record(entry(EXPIRED).put("most_letters", offsets));
  }

  private ObjectNode entry(String cause) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("format", 1)
        .put("connector", connector)
        .put("discarded_at", Instant.now().toString())
        .put("user", System.getProperty("user.name"))
        .put("reason", reason)
        .put("cause", cause);
  }

  private ProducerRecord<byte[], byte[]> record(ObjectNode entry) {
    return new ProducerRecord<>(
        topic(), connector.getBytes(UTF_8), entry.toString().getBytes(UTF_8));
  }
}
