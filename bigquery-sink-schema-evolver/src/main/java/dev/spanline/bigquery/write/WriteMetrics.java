package dev.spanline.bigquery.write;

import dev.spanline.common.TaskMetrics;
import java.util.Collection;

/** Publishes the state of the lanes, which only the task's thread may read, to JMX. */
final class WriteMetrics {
  private record Reading(long bytes, long stalled, long onSchema, long paused, long oldest) {}

  private volatile Reading last = new Reading(0, 0, 0, 0, Long.MAX_VALUE);

  WriteMetrics(TaskMetrics metrics) {
    metrics.gauge(
        "buffered-bytes", "The estimated heap held for unacknowledged rows.", () -> last.bytes());
    metrics.gauge(
        "tables-stalled", "Tables whose last try failed, for any reason.", () -> last.stalled());
    metrics.gauge(
        "tables-waiting-for-column",
        "Tables that wait for BigQuery to apply a schema change.",
        () -> last.onSchema());
    metrics.gauge(
        "paused-partitions", "Partitions that the byte budget has paused.", () -> last.paused());
    metrics.gauge(
        "lag-ms",
        "The age of the oldest record that is next in line for a table, by its Kafka timestamp or, if earlier, its arrival.",
        () -> Math.max(0, System.currentTimeMillis() - last.oldest()));
  }

  void update(Collection<Lane> lanes, int pausedPartitions) {
    long stalled = 0;
    long onSchema = 0;
    long oldest = Long.MAX_VALUE;
    for (Lane lane : lanes) {
      if (lane.weight() > 0) {
        stalled += lane.stall().isOn() ? 1 : 0;
        onSchema += lane.stall().isOnSchema() ? 1 : 0;
        oldest = Math.min(oldest, lane.rows().findFirst().map(HeldRow::dueSince).orElse(oldest));
      }
    }
    last = new Reading(Backpressure.weight(lanes), stalled, onSchema, pausedPartitions, oldest);
  }
}
