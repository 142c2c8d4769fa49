package dev.spanline.sink.flow;

import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** The {@link DeferredOffsets} of all of a task's partitions. */
final class DeferredRecords {
  private final Map<TopicPartition, DeferredOffsets> partitions = new HashMap<>();

  DeferredOffsets in(TopicPartition partition) {
    return partitions.computeIfAbsent(partition, DeferredOffsets::new);
  }

  /** The offsets to go back to now. */
  Map<TopicPartition, Long> beginPasses(Instant now) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    partitions.forEach(
        (partition, deferred) ->
            deferred.beginPass(now).ifPresent(offset -> offsets.put(partition, offset)));
    return offsets;
  }

  void forget(Collection<TopicPartition> revoked) {
    revoked.forEach(partitions::remove);
  }

  /** When the source made the oldest; Long.MAX_VALUE if there is none. */
  long oldestMillis() {
    return partitions.values().stream()
        .mapToLong(DeferredOffsets::oldestMillis)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  long size() {
    return partitions.values().stream().mapToLong(DeferredOffsets::size).sum();
  }
}
