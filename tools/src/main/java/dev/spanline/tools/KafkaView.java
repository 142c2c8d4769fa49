package dev.spanline.tools;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Looks at topics and groups. It joins no group, and sees only committed transactions. */
public final class KafkaView implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  /** A record's place in its partition, and its timestamp. */
  public record Place(long offset, Instant time) {}

  private final Admin admin;
  private final Consumer<byte[], byte[]> consumer;

  public KafkaView(Properties given) {
    Properties settings = readerSettings(given);
    settings.remove("group.id");
    // A consumer waits for the fetch that is under way before it reads from another place.
    settings.putIfAbsent("fetch.max.wait.ms", "100");
    settings.putIfAbsent("max.partition.fetch.bytes", "65536");
    consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    admin = Admin.create(settings);
  }

  /** For a consumer that reads what it is told to, and leaves no trace by itself. */
  public static Properties readerSettings(Properties given) {
    Properties settings = new Properties();
    settings.put("default.api.timeout.ms", "30000");
    settings.putAll(given);
    settings.putAll(
        Map.of(
            "enable.auto.commit",
            "false",
            "auto.offset.reset",
            "earliest",
            "allow.auto.create.topics",
            "false",
            "isolation.level",
            "read_committed"));
    return settings;
  }

  public Set<String> topics() {
    return result(admin.listTopics().names());
  }

  /** A topic that does not exist has none. */
  public List<TopicPartition> partitions(Collection<String> topics) {
    List<TopicPartition> partitions = new ArrayList<>();
    admin
        .describeTopics(topics)
        .topicNameValues()
        .forEach(
            (topic, description) ->
                unless(UnknownTopicOrPartitionException.class, description)
                    .ifPresent(
                        found ->
                            found
                                .partitions()
                                .forEach(
                                    one ->
                                        partitions.add(
                                            new TopicPartition(topic, one.partition())))));
    return partitions;
  }

  /** Looks first, since a user who may write to a topic is often not allowed to create one. */
  public void createIfMissing(NewTopic topic) {
    if (partitions(List.of(topic.name())).isEmpty()) {
      unless(TopicExistsException.class, admin.createTopics(List.of(topic)).all());
    }
  }

  /** The ends of the logs, with the records of open transactions. */
  public Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
    return Maps.transformValues(
        list(partitions, OffsetSpec.latest()), ListOffsetsResultInfo::offset);
  }

  public Map<TopicPartition, Long> starts(Collection<TopicPartition> partitions) {
    return Maps.transformValues(
        list(partitions, OffsetSpec.earliest()), ListOffsetsResultInfo::offset);
  }

  /** The highest timestamp in any of them. */
  public Optional<Instant> newest(Collection<TopicPartition> partitions) {
    return list(partitions, OffsetSpec.maxTimestamp()).values().stream()
        .map(ListOffsetsResultInfo::timestamp)
        .filter(time -> time >= 0)
        .max(Long::compare)
        .map(Instant::ofEpochMilli);
  }

  /** The next offset that the group would read, wherever it has committed one. */
  public Map<TopicPartition, Long> committed(String group) {
    return Maps.transformValues(
        Maps.filterValues(
            result(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()),
            Objects::nonNull),
        OffsetAndMetadata::offset);
  }

  /** The partitions that the group's members read now. */
  public Set<TopicPartition> assigned(String group) {
    return unless(
            GroupIdNotFoundException.class, admin.describeConsumerGroups(List.of(group)).all())
        .stream()
        .flatMap(groups -> groups.values().stream())
        .flatMap(found -> found.members().stream())
        .flatMap(member -> member.assignment().topicPartitions().stream())
        .collect(Collectors.toSet());
  }

  /**
   * The first record that a group has not committed, in each partition that has one. A sink never
   * commits past the markers and aborted records that end a transactional topic, so offsets alone
   * cannot tell.
   */
  public Map<TopicPartition, Place> unread(
      Map<TopicPartition, Long> committed, Collection<TopicPartition> partitions) {
    Map<TopicPartition, Place> first = new HashMap<>();
    read(
        Maps.toMap(partitions, partition -> committed.getOrDefault(partition, 0L)),
        record -> {
          first.put(
              new TopicPartition(record.topic(), record.partition()),
              new Place(record.offset(), Instant.ofEpochMilli(record.timestamp())));
          return false;
        });
    return first;
  }

  /** Where an open transaction hides the rest of a log from readers, or else its end. */
  public Map<TopicPartition, Long> decidedEnds(Collection<TopicPartition> partitions) {
    return consumer.endOffsets(partitions);
  }

  /**
   * The partitions in which something below these ends is hidden, with the offset from which it is.
   */
  public Map<TopicPartition, Long> undecided(Map<TopicPartition, Long> ends) {
    return Maps.filterEntries(
        decidedEnds(ends.keySet()),
        stable -> stable.getValue() < ends.getOrDefault(stable.getKey(), 0L));
  }

  /**
   * Reads each partition from its offset, to where it ends now or until the reader wants no more.
   */
  public void read(
      Map<TopicPartition, Long> from, Predicate<ConsumerRecord<byte[], byte[]>> wantsMore) {
    Map<TopicPartition, Long> open = new HashMap<>(decidedEnds(from.keySet()));
    consumer.assign(from.keySet());
    try {
      from.forEach(consumer::seek);
      for (long deadline = System.nanoTime() + PATIENCE.toNanos(); dropFinished(open); ) {
        if (System.nanoTime() - deadline > 0) {
          throw new TimeoutException(
              "Kafka has stopped sending the records of " + open.keySet() + ".");
        }
        ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
        for (TopicPartition partition : records.partitions()) {
          deadline = System.nanoTime() + PATIENCE.toNanos();
          if (!records.records(partition).stream().allMatch(wantsMore)) {
            open.remove(partition);
          }
        }
      }
    } finally {
      consumer.unsubscribe();
    }
  }

  @Override
  public void close() {
    consumer.close();
    admin.close(Duration.ZERO);
  }

  /** Whether any partition is left. */
  private boolean dropFinished(Map<TopicPartition, Long> open) {
    open.entrySet().removeIf(end -> consumer.position(end.getKey()) >= end.getValue());
    consumer.pause(Sets.difference(consumer.assignment(), open.keySet()));
    return !open.isEmpty();
  }

  private Map<TopicPartition, ListOffsetsResultInfo> list(
      Collection<TopicPartition> partitions, OffsetSpec which) {
    return result(admin.listOffsets(Maps.toMap(partitions, partition -> which)).all());
  }

  private static <T> T result(Future<T> call) {
    try {
      return call.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  private static <T> Optional<T> unless(Class<? extends KafkaException> tolerated, Future<T> call) {
    try {
      return Optional.ofNullable(result(call));
    } catch (KafkaException e) {
      if (tolerated.isInstance(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
