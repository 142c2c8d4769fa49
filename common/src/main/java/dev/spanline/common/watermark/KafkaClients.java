package dev.spanline.common.watermark;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import dev.spanline.common.config.MistypedKeys;
import dev.spanline.common.sink.SinkGroups;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.ConsumerGroupState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * The only Kafka clients that a connector has of its own. Each is made at its first use. For one
 * thread.
 */
final class KafkaClients implements AutoCloseable {
  /**
   * The consumers join no group and write nothing. A fetch is short, since the next must wait for
   * it.
   */
  static final Map<String, String> FIXED =
      Map.of(
          "enable.auto.commit",
          "false",
          "allow.auto.create.topics",
          "false",
          "auto.offset.reset",
          "earliest",
          "isolation.level",
          "read_committed",
          "fetch.max.wait.ms",
          "100");

  private static final String TIMEOUT_MILLIS = "15000";

  private final WatermarkSettings settings;
  private final String purpose;
  private final Map<String, Consumer<byte[], byte[]>> consumers = new HashMap<>();
  private @Nullable Admin admin;

  /** {@code purpose} keeps their ids apart from those of others in the worker. */
  KafkaClients(WatermarkSettings settings, String purpose) {
    this.settings = settings;
    this.purpose = purpose;
  }

  Admin admin() {
    if (admin == null) {
      admin = create(() -> Admin.create(properties("admin", AdminClientConfig.configNames())));
    }
    return admin;
  }

  /** Follows the progress topics. */
  Consumer<byte[], byte[]> progress() {
    return consumer("progress");
  }

  /** Looks into the sink's topics. */
  Consumer<byte[], byte[]> reader() {
    return consumer("reader");
  }

  Set<String> topics() {
    return result(admin().listTopics().names());
  }

  /** The topics that a group reads. Nothing while it has no members, or rebalances. */
  Optional<Set<String>> topicsOf(String group) {
    try {
      ConsumerGroupDescription found =
          requireNonNull(result(admin().describeConsumerGroups(List.of(group)).all()).get(group));
      return Optional.of(found)
          .filter(one -> one.state() == ConsumerGroupState.STABLE)
          .map(
              one ->
                  one.members().stream()
                      .flatMap(member -> member.assignment().topicPartitions().stream())
                      .map(TopicPartition::topic)
                      .collect(Collectors.toSet()));
    } catch (GroupIdNotFoundException e) {
      return Optional.empty();
    }
  }

  Map<TopicPartition, Long> offsetsOf(String group) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    result(admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
        .forEach(
            (partition, next) -> {
              if (next != null) {
                offsets.put(partition, next.offset());
              }
            });
    return offsets;
  }

  static <T> T result(Future<T> call) {
    try {
      return call.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
    } catch (InterruptedException e) {
      throw new org.apache.kafka.common.errors.InterruptException(e);
    }
  }

  @Override
  public void close() {
    consumers.values().forEach(consumer -> consumer.close(Duration.ZERO));
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }

  private Consumer<byte[], byte[]> consumer(String role) {
    return consumers.computeIfAbsent(
        role,
        unused -> {
          Map<String, Object> properties = properties(role, ConsumerConfig.configNames());
          properties.putIfAbsent("max.partition.fetch.bytes", "65536");
          properties.putAll(FIXED);
          return create(
              () ->
                  new KafkaConsumer<>(
                      properties, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
        });
  }

  private Map<String, Object> properties(String role, Set<String> known) {
    Map<String, Object> properties =
        new HashMap<>(Maps.filterKeys(settings.client(), known::contains));
    properties.putIfAbsent("request.timeout.ms", TIMEOUT_MILLIS);
    properties.putIfAbsent("default.api.timeout.ms", properties.get("request.timeout.ms"));
    properties.compute(
        "client.id",
        (key, given) ->
            (given == null ? SinkGroups.ofWatermark(settings.connector()) : given)
                + "-"
                + purpose
                + "-"
                + role);
    return properties;
  }

  /** The parser of a JAAS entry quotes the word that it fails on, which may be the password. */
  private <T> T create(Supplier<T> client) {
    try {
      return client.get();
    } catch (KafkaException e) {
      Throwable cause = Throwables.getRootCause(e);
      boolean mayQuote =
          settings.client().containsKey("sasl.jaas.config")
              && (cause instanceof IllegalArgumentException
                  || cause instanceof javax.security.auth.login.LoginException);
      throw new KafkaException(
          "No Kafka client can be created from the settings "
              + MistypedKeys.KAFKA_CLIENT
              + "*. "
              + (mayQuote
                  ? "Check the login module and the syntax of sasl.jaas.config."
                  : cause.toString()));
    }
  }
}
