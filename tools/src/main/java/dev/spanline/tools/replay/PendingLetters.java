package dev.spanline.tools.replay;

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
  private final Map<TopicPartition, Long> starts;
  private final Map<TopicPartition, Long> ends;

  PendingLetters(Properties given, String group, LetterRange range) {
    starts = range.starts();
    ends = range.ends();
    Properties properties = KafkaView.readerSettings(given);
    properties.put("group.id", group);
    consumer =
        new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    consumer.assign(starts.keySet());
  }

  ConsumerGroupMetadata group() {
    return consumer.groupMetadata();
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
