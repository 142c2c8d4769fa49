package dev.spanline.tools.replay;

import dev.spanline.common.sink.DeadLetters;
import dev.spanline.common.sink.SinkGroups;
import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.KafkaView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * The part of a dead-letter topic that a sink's replays have neither resent nor discarded.
 *
 * @param expired how many offsets before it retention has removed unsettled
 * @param everSettled whether Kafka knows of a replay; it forgets one after a week
 */
public record LetterRange(
    Map<TopicPartition, Long> starts,
    Map<TopicPartition, Long> ends,
    long expired,
    boolean everSettled) {
  /** It has no partitions if there is no such topic. */
  public static LetterRange of(KafkaView kafka, ConnectorFile sink) {
    List<TopicPartition> partitions = kafka.partitions(List.of(sink.get(DeadLetters.TOPIC)));
    Map<TopicPartition, Long> settled =
        new HashMap<>(kafka.committed(SinkGroups.ofReplay(sink.name())));
    if (sink.keepsWatermark()) {
      kafka
          .committed(SinkGroups.ofWatermark(sink.name()))
          .forEach((partition, copy) -> settled.merge(partition, copy, Math::max));
    }
    Map<TopicPartition, Long> ends = kafka.decidedEnds(partitions);
    Map<TopicPartition, Long> starts = new HashMap<>();
    long expired = 0;
    for (Map.Entry<TopicPartition, Long> first : kafka.starts(partitions).entrySet()) {
      long next = settled.getOrDefault(first.getKey(), 0L);
      // An offset beyond the end is one of an earlier topic of this name.
      starts.put(
          first.getKey(),
          next > ends.getOrDefault(first.getKey(), 0L)
              ? first.getValue()
              : Math.max(first.getValue(), next));
      expired += Math.max(0, first.getValue() - next);
    }
    return new LetterRange(starts, ends, expired, !settled.isEmpty());
  }
}
