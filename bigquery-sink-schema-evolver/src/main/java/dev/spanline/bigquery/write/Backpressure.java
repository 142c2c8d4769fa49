package dev.spanline.bigquery.write;

import com.google.common.collect.Sets;
import dev.spanline.bigquery.row.RecordEncoder;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * Says which partitions to pause so that a task stays within its byte budget. Tables that are
 * behind get half the budget; the other half keeps the rest flowing.
 */
record Backpressure(Lanes lanes, long budget) {
  /** A table may overshoot its share by one poll. This much of that is not held against others. */
  private static final long TOLERATED_OVERSHOOT = 64L << 20;

  /** Only an idle lane can make room for a new table, and one poll may bring thousands. */
  private static final int MAX_BUSY_LANES = RecordEncoder.MAX_TABLES / 2;

  boolean isOverBudget() {
    return lanes.all().stream().filter(lane -> lane.weight() > 0).count() > MAX_BUSY_LANES
        || lanes.weight() - Math.min(overshoot(), TOLERATED_OVERSHOOT) > budget;
  }

  Set<TopicPartition> toPause(Set<TopicPartition> assignment) {
    if (isOverBudget()) {
      return assignment;
    }
    Set<TopicPartition> feeding = new HashSet<>();
    if (overshoot() > 0) {
      behind().forEach(lane -> feeding.addAll(lane.partitions()));
    }
    return Sets.intersection(feeding, assignment);
  }

  /** How far the tables that are behind exceed their half. */
  private long overshoot() {
    return Math.max(0, behind().mapToLong(Lane::weight).sum() - budget / 2);
  }

  private Stream<Lane> behind() {
    return lanes.all().stream().filter(lane -> lane.isFailing() || lane.weight() > budget / 2);
  }
}
