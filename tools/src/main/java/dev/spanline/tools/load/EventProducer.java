package dev.spanline.tools.load;

import dev.spanline.datastream.file.FileEvent;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends events to one topic, and stops at the first that Kafka does not take. */
final class EventProducer implements AutoCloseable {
  private final String topic;
  private final Producer<String, String> producer;
  private final AtomicReference<KafkaException> failure = new AtomicReference<>();

  EventProducer(Properties given, String topic, Optional<Integer> partitions) {
    this.topic = topic;
    createIfMissing(given, new NewTopic(topic, partitions, Optional.empty()));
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

  /** Looks first, since a user who may write to a topic is often not allowed to create one. */
  private static void createIfMissing(Properties given, NewTopic topic) {
    Properties properties = new Properties();
    properties.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, "30000");
    properties.putAll(given);
    try (Admin admin = Admin.create(properties)) {
      KafkaFuture<?> description = admin.describeTopics(List.of(topic.name())).allTopicNames();
      if (failsWith(description, UnknownTopicOrPartitionException.class)) {
        failsWith(admin.createTopics(List.of(topic)).all(), TopicExistsException.class);
      }
    }
  }

  private static boolean failsWith(KafkaFuture<?> call, Class<? extends Exception> tolerated) {
    try {
      call.get();
      return false;
    } catch (ExecutionException e) {
      if (tolerated.isInstance(e.getCause())) {
        return true;
      }
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
