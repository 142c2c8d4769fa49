package dev.spanline.common.sink;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * The records that a task has taken and has neither written nor dead-lettered. Its size follows
 * theirs alone, however many later records overtake them. Not thread-safe.
 */
public final class UnsettledOffsets {
  /** How many holders each offset has. */
  private final Map<TopicPartition, TreeMap<Long, Integer>> unsettled = new HashMap<>();

  /** Where the record was consumed from, before any transform renamed its topic. */
  public static TopicPartition partitionOf(SinkRecord record) {
    return new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
  }

  /** A record that is read again can be held twice. Each take needs its own {@link #settle}. */
  public void take(TopicPartition partition, long offset) {
    unsettled.computeIfAbsent(partition, unused -> new TreeMap<>()).merge(offset, 1, Integer::sum);
  }

  public void settle(TopicPartition partition, long offset) {
    TreeMap<Long, Integer> offsets = unsettled.get(partition);
    if (offsets != null) {
      offsets.computeIfPresent(offset, (unused, holders) -> holders == 1 ? null : holders - 1);
    }
  }

  /** For partitions that the task no longer owns. */
  public void forget(Collection<TopicPartition> partitions) {
    partitions.forEach(unsettled::remove);
  }

  /**
   * The answer for {@code preCommit}: what was consumed, held back to the first unsettled record.
   */
  public Map<TopicPartition, OffsetAndMetadata> committable(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    Map<TopicPartition, OffsetAndMetadata> safe = new HashMap<>(consumed);
    safe.replaceAll(
        (partition, next) -> {
          TreeMap<Long, Integer> offsets = unsettled.get(partition);
          if (offsets == null || offsets.isEmpty() || offsets.firstKey() >= next.offset()) {
            return next;
          }
          return new OffsetAndMetadata(offsets.firstKey());
        });
    return safe;
  }
}
