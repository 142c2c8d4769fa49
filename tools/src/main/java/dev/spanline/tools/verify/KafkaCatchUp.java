package dev.spanline.tools.verify;

import com.google.common.collect.Maps;
import dev.spanline.common.change.ProgressTopic;
import dev.spanline.tools.KafkaView;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Waits until the source's low watermark has passed the time, and then until the sink has committed
 * all that the topics held at that point. Debezium has no watermark, and is given a fixed time.
 */
final class KafkaCatchUp implements CatchUp {
  private static final Duration POLL = Duration.ofMillis(250);

  private final Connectors connectors;
  private final Duration settle;
  private final Duration timeout;
  private final KafkaView kafka;
  private long deadline;

  KafkaCatchUp(Properties client, Connectors connectors, Duration settle, Duration timeout) {
    this.settle = settle;
    this.connectors = connectors;
    this.timeout = timeout;
    kafka = new KafkaView(client);
  }

  @Override
  public void await(Instant time, List<String> topics) {
    String progress = connectors.progressTopic();
    if (progress == null) {
      CatchUp.sleep(settle);
    }
    deadline = System.nanoTime() + timeout.toNanos();
    if (progress != null) {
      awaitWatermark(progress, time);
    }
    // The end of the log, since an open transaction may hide committed records from a consumer.
    Map<TopicPartition, Long> ends = kafka.ends(kafka.partitions(Set.copyOf(topics)));
    while (!kafka.undecided(ends).isEmpty()) {
      pause("A transaction on " + topics + " has not ended", "source");
    }
    for (Set<TopicPartition> behind = behind(ends); !behind.isEmpty(); behind = behind(ends)) {
      pause("The group " + connectors.sinkGroup() + " has not committed " + behind, "sink");
    }
  }

  @Override
  public void close() {
    kafka.close();
  }

  private void awaitWatermark(String topic, Instant time) {
    Map<TopicPartition, Long> next = new HashMap<>(kafka.ends(kafka.partitions(List.of(topic))));
    if (next.isEmpty()) {
      throw new KafkaException(
          "There is no topic " + topic + ". Check that this is the source's cluster.");
    }
    AtomicBoolean passed = new AtomicBoolean();
    while (!passed.get()) {
      pause("The low watermark in " + topic + " has not passed " + time, "source");
      kafka.read(
          Map.copyOf(next),
          record -> {
            next.put(new TopicPartition(topic, record.partition()), record.offset() + 1);
            ProgressTopic.watermark(record.value())
                .filter(at -> !at.isBefore(time))
                .ifPresent(at -> passed.set(true));
            return true;
          });
    }
  }

  private Set<TopicPartition> behind(Map<TopicPartition, Long> ends) {
    return Maps.filterEntries(
            kafka.unread(kafka.committed(connectors.sinkGroup()), ends.keySet()),
            first -> first.getValue().offset() < ends.getOrDefault(first.getKey(), 0L))
        .keySet();
  }

  private void pause(String problem, String connector) {
    if (System.nanoTime() - deadline > 0) {
      throw new IllegalStateException(
          "%s after %d s. Check that the %s is running, or raise --timeout-seconds."
              .formatted(problem, timeout.toSeconds(), connector));
    }
    CatchUp.sleep(POLL);
  }
}
