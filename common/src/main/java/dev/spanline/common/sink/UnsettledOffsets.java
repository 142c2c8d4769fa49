package dev.spanline.common.sink;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * The records that a task has taken and has neither written nor dead-lettered. They are linked to
 * each other, so that adding or removing one costs no allocation and no look-up. Not thread-safe.
 */
public final class UnsettledOffsets {
  private @Nullable HeldRecord first;

  /** Where the record was consumed from, before any transform renamed its topic. */
  public static TopicPartition partitionOf(SinkRecord record) {
    return new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
  }

  /** Records of these partitions no longer hold back commits, even if the partitions return. */
  public void revoke(Collection<TopicPartition> partitions) {
    Set<TopicPartition> revoked = Set.copyOf(partitions);
    records().filter(record -> revoked.contains(record.partition())).forEach(HeldRecord::revoke);
  }

  /**
   * The answer for {@code preCommit}: what was consumed, held back to the first unsettled record.
   *
   * @param toReread a partition's lowest offset that the task has let go of and will fetch again,
   *     or Long.MAX_VALUE
   */
  public Map<TopicPartition, OffsetAndMetadata> committable(
      Map<TopicPartition, OffsetAndMetadata> consumed, ToLongFunction<TopicPartition> toReread) {
    Map<TopicPartition, OffsetAndMetadata> safe = new HashMap<>(consumed);
    safe.replaceAll((partition, next) -> atMost(next, toReread.applyAsLong(partition)));
    records()
        .forEach(
            held ->
                safe.computeIfPresent(
                    held.partition(), (partition, next) -> atMost(next, held.offset())));
    return safe;
  }

  boolean isEmpty() {
    return first == null;
  }

  Stream<HeldRecord> records() {
    return Stream.iterate(first, Objects::nonNull, record -> record.next)
        .filter(record -> !record.isRevoked());
  }

  void add(HeldRecord record) {
    record.next = first;
    if (first != null) {
      first.previous = record;
    }
    first = record;
  }

  void remove(HeldRecord record) {
    if (record.previous == null) {
      first = record.next;
    } else {
      record.previous.next = record.next;
    }
    if (record.next != null) {
      record.next.previous = record.previous;
    }
    record.previous = null;
    record.next = null;
  }

  private static OffsetAndMetadata atMost(OffsetAndMetadata next, long limit) {
    return next.offset() <= limit ? next : new OffsetAndMetadata(limit);
  }
}
