package dev.spanline.bigquery.write;

import dev.spanline.common.TaskMetrics;
import java.util.concurrent.atomic.LongAdder;

/** The lanes' metrics. JMX threads may not read a lane, so its state is copied after each poll. */
final class WriteMetrics {
  final LongAdder rowsWritten;
  final LongAdder rowsSkipped;
  final LongAdder retries;
  private volatile long bufferedBytes;
  private volatile long stalled;
  private volatile long waitingForColumn;
  private volatile long paused;

  WriteMetrics(TaskMetrics jmx) {
    rowsWritten = jmx.counter("rows-written-total", "Rows that BigQuery acknowledged.");
    rowsSkipped =
        jmx.counter("rows-skipped-total", "Rows that exactly-once delivery found already written.");
    retries = jmx.counter("retries-total", "Failed calls to BigQuery that were retried.");
    jmx.gauge(
        "buffered-bytes", "The estimated heap held for unacknowledged rows.", () -> bufferedBytes);
    jmx.gauge("tables-stalled", "Tables whose last attempt failed, for any reason.", () -> stalled);
    jmx.gauge(
        "tables-waiting-for-column",
        "Tables that wait for BigQuery to apply a schema change.",
        () -> waitingForColumn);
    jmx.gauge("paused-partitions", "Partitions that the byte budget has paused.", () -> paused);
  }

  void update(Lanes lanes, int pausedPartitions) {
    bufferedBytes = lanes.weight();
    stalled = lanes.all().stream().filter(Lane::isFailing).count();
    waitingForColumn = lanes.all().stream().filter(Lane::awaitsSchema).count();
    paused = pausedPartitions;
  }
}
