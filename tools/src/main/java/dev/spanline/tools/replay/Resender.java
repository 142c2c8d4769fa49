package dev.spanline.tools.replay;

import dev.spanline.tools.replay.DeadLetter.OriginalRecord;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Resends dead letters and marks them as resent, in one Kafka transaction a batch. */
final class Resender implements AutoCloseable {
  /** A sink that crashes before its commit reports a record again, soon after the first time. */
  private static final int REMEMBERED_ORIGINS = 200_000;

  private final Producer<byte[], byte[]> producer;
  private final Optional<String> otherTopic;
  private final Set<OriginalRecord> recent = new LinkedHashSet<>();
  private long sent;

  Resender(Properties given, String transactionalId, Optional<String> otherTopic) {
    Properties properties = new Properties();
    properties.put("max.block.ms", "30000");
    // Each record was in Kafka before, so let the topic's own limit decide.
    properties.put("max.request.size", Integer.toString(32 << 20));
    properties.putAll(given);
    properties.put("transactional.id", transactionalId);
    this.producer =
        new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    this.otherTopic = otherTopic;
  }

  /** Ends any other replay of this connector. Only after this can its offsets be trusted. */
  void fenceOthers() {
    producer.initTransactions();
  }

  // The commit fails if any send does.
  @SuppressWarnings("FutureReturnValueIgnored")
  void resend(
      List<DeadLetter> letters,
      Map<TopicPartition, OffsetAndMetadata> next,
      ConsumerGroupMetadata group) {
    List<DeadLetter> firsts =
        letters.stream().filter(letter -> letter.origin().map(this::isNew).orElse(true)).toList();
    producer.beginTransaction();
    for (DeadLetter letter : firsts) {
      if (otherTopic.isPresent()) {
        producer.send(letter.resentTo(otherTopic.get(), null));
      } else {
        OriginalRecord origin = letter.origin().orElseThrow();
        producer.send(letter.resentTo(origin.topic(), origin.partition()));
      }
    }
    producer.sendOffsetsToTransaction(next, group);
    producer.commitTransaction();
    sent += firsts.size();
  }

  long sent() {
    return sent;
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(10));
  }

  private boolean isNew(OriginalRecord origin) {
    if (recent.size() == REMEMBERED_ORIGINS) {
      recent.remove(recent.iterator().next());
    }
    return recent.add(origin);
  }
}
