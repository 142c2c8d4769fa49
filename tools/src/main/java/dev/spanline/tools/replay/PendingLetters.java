package dev.spanline.tools.replay;

import com.google.common.collect.Maps;
import dev.spanline.tools.KafkaView;
import dev.spanline.tools.ProgressBar;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The dead letters that a group has neither resent nor discarded, up to the topic's end at the
 * moment this was made. Records that fail again land after that end, so a replay cannot chase its
 * own tail.
 */
final class PendingLetters implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Consumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, Long> starts = new HashMap<>();
  private final Map<TopicPartition, Long> ends = new HashMap<>();
  private final Map<TopicPartition, Long> expired = new HashMap<>();

  PendingLetters(Properties given, String group) {
    Properties properties = KafkaView.readerSettings(given);
    properties.put("group.id", group);
    consumer =
        new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** Fixes the range to read; false if there is no such topic. */
  boolean open(String topic) {
    List<TopicPartition> partitions =
        consumer.partitionsFor(topic).stream()
            .map(info -> new TopicPartition(topic, info.partition()))
            .toList();
    consumer.assign(partitions);
    ends.putAll(consumer.endOffsets(partitions));
    Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(Set.copyOf(partitions));
    consumer
        .beginningOffsets(partitions)
        .forEach(
            (partition, first) -> {
              OffsetAndMetadata next = committed.get(partition);
              long settled = next == null ? 0 : next.offset();
              // An offset beyond the end is one of an earlier topic of this name.
              starts.put(
                  partition,
                  settled > ends.getOrDefault(partition, 0L) ? first : Math.max(first, settled));
              if (first > settled) {
                expired.put(partition, first - settled);
              }
            });
    return !partitions.isEmpty();
  }

  ConsumerGroupMetadata group() {
    return consumer.groupMetadata();
  }

  /** The offsets that follow the range, with any markers of transactions at its end. */
  Map<TopicPartition, OffsetAndMetadata> ends() {
    return Map.copyOf(Maps.transformValues(ends, OffsetAndMetadata::new));
  }

  /** The ends of the partitions in which no letter has expired. */
  Map<TopicPartition, OffsetAndMetadata> endsOfWholePartitions() {
    return Maps.filterKeys(ends(), partition -> !expired.containsKey(partition));
  }

  /** How many offsets retention has removed that the group had not passed. */
  long expired() {
    return expired.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Reads the whole range, in batches, each with the offset that follows it. */
  void read(
      PrintWriter progress,
      BiConsumer<List<DeadLetter>, Map<TopicPartition, OffsetAndMetadata>> batches) {
    starts.forEach(consumer::seek);
    long size = remaining();
    ProgressBar bar = new ProgressBar(progress, size);
    Instant lastProgress = Instant.now();
    try {
      for (long left = size; left > 0; ) {
        deliver(consumer.poll(Duration.ofSeconds(1)), batches);
        long now = remaining();
        if (now < left) {
          lastProgress = Instant.now();
        } else if (lastProgress.plus(PATIENCE).isBefore(Instant.now())) {
          throw new TimeoutException("Kafka has stopped sending records.");
        }
        left = now;
        bar.show(size - now, () -> now + " to go");
      }
    } finally {
      bar.erase();
    }
  }

  @Override
  public void close() {
    consumer.close();
  }

  private void deliver(
      ConsumerRecords<byte[], byte[]> records,
      BiConsumer<List<DeadLetter>, Map<TopicPartition, OffsetAndMetadata>> batches) {
    List<DeadLetter> letters = new ArrayList<>();
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
    ends.forEach(
        (partition, end) -> {
          for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
            if (record.offset() < end) {
              letters.add(new DeadLetter(record));
              next.put(partition, new OffsetAndMetadata(record.offset() + 1));
            }
          }
        });
    if (!letters.isEmpty()) {
      batches.accept(letters, next);
    }
  }

  private long remaining() {
    return ends.entrySet().stream()
        .mapToLong(end -> Math.max(0, end.getValue() - consumer.position(end.getKey())))
        .sum();
  }
}
