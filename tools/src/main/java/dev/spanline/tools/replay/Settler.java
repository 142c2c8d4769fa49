package dev.spanline.tools.replay;

import dev.spanline.tools.replay.DeadLetter.OriginalRecord;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Publishes what becomes of some letters and marks them as settled, in one Kafka transaction. */
final class Settler implements AutoCloseable {
  /** A sink that crashes before its commit reports a record again, soon after the first time. */
  private static final int REMEMBERED_ORIGINS = 200_000;

  private final Producer<byte[], byte[]> producer;
  private final Set<OriginalRecord> recent = new LinkedHashSet<>();

  Settler(Properties given, String transactionalId) {
    Properties properties = new Properties();
    properties.put("max.block.ms", "30000");
    // Each record was in Kafka before, so let the topic's own limit decide.
    properties.put("max.request.size", Integer.toString(32 << 20));
    // A letter that goes back to its topic may have fitted only so.
    properties.put("compression.type", "gzip");
    properties.putAll(given);
    properties.put("transactional.id", transactionalId);
    this.producer =
        new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Ends any other replay of this connector. Only after this can its offsets be trusted. */
  void fenceOthers() {
    producer.initTransactions();
  }

  /** False for a second letter of one record. */
  boolean isFirst(DeadLetter letter) {
    if (recent.size() == REMEMBERED_ORIGINS) {
      recent.remove(recent.iterator().next());
    }
    return letter.origin().map(recent::add).orElse(true);
  }

  // The commit fails if any send does.
  @SuppressWarnings("FutureReturnValueIgnored")
  void settle(
      List<ProducerRecord<byte[], byte[]>> records,
      Map<TopicPartition, OffsetAndMetadata> next,
      ConsumerGroupMetadata group) {
    producer.beginTransaction();
    records.forEach(producer::send);
    producer.sendOffsetsToTransaction(next, group);
    producer.commitTransaction();
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(10));
  }
}
