package dev.spanline.tools.load;

import dev.spanline.datastream.file.FileEvent;
import dev.spanline.tools.KafkaView;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends events to one topic, and stops at the first that Kafka does not take. */
final class EventProducer implements AutoCloseable {
  private final String topic;
  private final Producer<String, String> producer;
  private final AtomicReference<KafkaException> failure = new AtomicReference<>();

  EventProducer(Properties given, String topic, Optional<Integer> partitions) {
    this.topic = topic;
    try (KafkaView kafka = new KafkaView(given)) {
      kafka.createIfMissing(new NewTopic(topic, partitions, Optional.empty()));
    }
    Properties properties = new Properties();
    properties.put(ProducerConfig.BATCH_SIZE_CONFIG, "262144");
    properties.put(ProducerConfig.LINGER_MS_CONFIG, "20");
    properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
    properties.putAll(given);
    this.producer = new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer());
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  void send(FileEvent event) {
    String place = event.place();
    producer.send(
        new ProducerRecord<>(topic, event.key(), event.value()),
        (stored, error) -> {
          if (error != null) {
            failure.compareAndSet(null, new KafkaException(place + " was not stored.", error));
          }
        });
    throwIfFailed();
  }

  void awaitAcknowledgements() {
    producer.flush();
    throwIfFailed();
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(10));
  }

  private void throwIfFailed() {
    KafkaException first = failure.get();
    if (first != null) {
      throw first;
    }
  }
}
