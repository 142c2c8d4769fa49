package dev.spanline.sandbox.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.process.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A Kafka cluster's topics, seen by a client. Reads see committed transactions only. */
public final class Topics implements AutoCloseable {
  private final String bootstrapServers;
  private final Admin admin;
  private final KafkaProducer<byte[], byte[]> producer;

  public Topics(String bootstrapServers) {
    this.bootstrapServers = bootstrapServers;
    Map<String, Object> settings = Map.of("bootstrap.servers", bootstrapServers);
    this.admin = Admin.create(settings);
    this.producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  public String bootstrapServers() {
    return bootstrapServers;
  }

  public Admin admin() {
    return admin;
  }

  public Set<String> names() {
    return await(admin.listTopics().names());
  }

  public void create(String topic, int partitions) {
    await(admin.createTopics(List.of(new NewTopic(topic, partitions, (short) -1))).all());
    Waiting.until("topic " + topic, () -> names().contains(topic));
  }

  /** Sets the topic's {@code max.message.bytes}. */
  public void limitMessages(String topic, int bytes) {
    AlterConfigOp set =
        new AlterConfigOp(
            new ConfigEntry("max.message.bytes", Integer.toString(bytes)),
            AlterConfigOp.OpType.SET);
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    await(admin.incrementalAlterConfigs(Map.of(resource, List.of(set))).all());
  }

  public void delete(String topic) {
    await(admin.deleteTopics(List.of(topic)).all());
    Waiting.until("topic " + topic + " to go", () -> !names().contains(topic));
  }

  /** Sends the records and waits until all are acknowledged. */
  public void send(List<ProducerRecord<byte[], byte[]>> records) {
    records.stream().map(producer::send).toList().forEach(Topics::await);
  }

  /** Sends each text as the value of a record with no key. */
  public void sendText(String topic, List<String> values) {
    send(
        values.stream()
            .map(value -> new ProducerRecord<byte[], byte[]>(topic, value.getBytes(UTF_8)))
            .toList());
  }

  /** All that the topic holds now, each partition in order; nothing if it does not exist yet. */
  public List<ConsumerRecord<byte[], byte[]>> read(String topic) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    if (!names().contains(topic)) {
      return records;
    }
    try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      List<TopicPartition> partitions = partitions(topic);
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
      }
    }
    return records;
  }

  /**
   * Whether a sink connector has committed every record of a topic written without transactions.
   */
  public boolean isDrainedBy(String connector, String topic) {
    Map<TopicPartition, Long> committed = committedBy(connector);
    try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      return consumer.endOffsets(partitions(topic)).entrySet().stream()
          .allMatch(end -> committed.getOrDefault(end.getKey(), 0L) >= end.getValue());
    }
  }

  /** How many records a sink connector has committed, of topics written without transactions. */
  public long countCommittedBy(String connector) {
    return committedBy(connector).values().stream().mapToLong(Long::longValue).sum();
  }

  /** The next offset that a sink connector would read, wherever it has committed one. */
  public Map<TopicPartition, Long> committedBy(String connector) {
    Map<TopicPartition, Long> next = new HashMap<>();
    await(admin.listConsumerGroupOffsets("connect-" + connector).partitionsToOffsetAndMetadata())
        .forEach((partition, stored) -> next.put(partition, stored == null ? 0 : stored.offset()));
    return next;
  }

  /** A consumer in no group, to be closed by the caller. */
  public KafkaConsumer<byte[], byte[]> consumer() {
    return new KafkaConsumer<>(
        Map.of(
            "bootstrap.servers", bootstrapServers,
            "isolation.level", "read_committed",
            "allow.auto.create.topics", "false",
            "auto.offset.reset", "earliest",
            "fetch.max.wait.ms", "50"),
        new ByteArrayDeserializer(),
        new ByteArrayDeserializer());
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
  }

  public List<TopicPartition> partitions(String topic) {
    List<TopicPartition> partitions = new ArrayList<>();
    for (TopicDescription description :
        await(admin.describeTopics(List.of(topic)).allTopicNames()).values()) {
      description
          .partitions()
          .forEach(info -> partitions.add(new TopicPartition(topic, info.partition())));
    }
    return partitions;
  }

  public static <T> T await(Future<T> result) {
    try {
      return result.get();
    } catch (ExecutionException e) {
      throw new SandboxException("Kafka refused: " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SandboxException("Interrupted.", e);
    }
  }
}
