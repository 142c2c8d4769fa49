package dev.spanline.bigquery.write;

import dev.spanline.bigquery.row.RecordEncoder;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.IllegalWorkerStateException;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a task within its byte budget by pausing partitions, so that its consumer goes on polling.
 * Tables that are behind get half the budget; the other half keeps the rest flowing.
 */
final class Backpressure {
  private static final Logger LOG = LoggerFactory.getLogger(Backpressure.class);

  /** A table may overshoot its share by one poll. This much of that is not held against others. */
  private static final long TOLERATED_OVERSHOOT = 64L << 20;

  /** Only an idle lane can make room for a new table, and one poll may bring thousands. */
  private static final int MAX_BUSY_LANES = RecordEncoder.MAX_TABLES / 2;

  private final Set<TopicPartition> paused = new HashSet<>();
  private final SinkTaskContext context;
  private final long budget;

  Backpressure(SinkTaskContext context, long budget) {
    this.context = context;
    this.budget = budget;
  }

  boolean isOverBudget(Collection<Lane> lanes) {
    if (lanes.size() > MAX_BUSY_LANES
        && lanes.stream().filter(lane -> lane.weight() > 0).count() > MAX_BUSY_LANES) {
      return true;
    }
    long overshoot = Math.max(0, weight(behind(lanes)) - budget / 2);
    return weight(lanes) - Math.min(overshoot, TOLERATED_OVERSHOOT) > budget;
  }

  static long weight(Collection<Lane> lanes) {
    return lanes.stream().mapToLong(Lane::weight).sum();
  }

  void adjust(Collection<Lane> lanes) {
    Collection<Lane> behind = behind(lanes);
    Set<TopicPartition> wanted = new HashSet<>();
    if (isOverBudget(lanes)) {
      wanted.addAll(context.assignment());
    } else if (weight(behind) > budget / 2) {
      behind.forEach(lane -> wanted.addAll(lane.partitions()));
      wanted.retainAll(context.assignment());
    }
    resume(paused.stream().filter(partition -> !wanted.contains(partition)).toList());
    wanted.removeAll(paused);
    if (!wanted.isEmpty()) {
      context.pause(wanted.toArray(TopicPartition[]::new));
      paused.addAll(wanted);
    }
  }

  /** Also for partitions that are leaving: Connect would keep them paused if they came back. */
  void resume(Collection<TopicPartition> partitions) {
    TopicPartition[] resumed =
        partitions.stream().filter(paused::remove).toArray(TopicPartition[]::new);
    try {
      if (resumed.length > 0) {
        context.resume(resumed);
      }
    } catch (IllegalWorkerStateException e) {
      LOG.debug("The consumer had already given up a paused partition.", e);
    }
  }

  private Collection<Lane> behind(Collection<Lane> lanes) {
    return lanes.stream()
        .filter(lane -> lane.stall().isOn() || lane.weight() > budget / 2)
        .toList();
  }

  int pausedPartitions() {
    return paused.size();
  }
}
