package dev.spanline.source.config;

import dev.spanline.common.TaskMetrics;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The JMX metrics of one task. */
public final class SourceMetrics implements AutoCloseable {
  /** The time that a heartbeat may take to arrive and be noted. */
  private static final long HEARTBEAT_DELAY_MILLIS = 1000;

  public final LongAdder changes;
  public final LongAdder snapshotRows;
  public final LongAdder completionReads;
  public final LongAdder lateCompletions;
  public final LongAdder rowsGone;
  public final LongAdder schemaChanges;
  public final LongAdder retries;
  public final AtomicLong partitionsLive;
  public final AtomicLong partitionsWaiting;
  public final AtomicLong snapshotRanges;
  public final AtomicLong bufferedBytes;
  public final AtomicLong offsetBytes;

  /** The position of the slowest work: at first the task's start, and with none the far future. */
  public final AtomicLong slowestMillis = new AtomicLong(System.currentTimeMillis());

  public final AtomicLong watermarkMillis;

  private final TaskMetrics metrics;

  public SourceMetrics(String connector, int task, Duration heartbeat) {
    metrics = new TaskMetrics("source", connector, task);
    changes = metrics.counter("changes-total", "Changes handed to Connect.");
    snapshotRows = metrics.counter("snapshot-rows-total", "Snapshot rows handed to Connect.");
    completionReads = metrics.counter("completion-reads-total", "Reads of unchanged columns.");
    lateCompletions =
        metrics.counter("late-completions-total", "Rows completed from a later version.");
    rowsGone = metrics.counter("rows-gone-total", "Rows that were gone and stayed incomplete.");
    schemaChanges = metrics.counter("schema-changes-total", "New shapes of known tables.");
    retries = metrics.counter("retries-total", "Queries and reads that were retried.");
    partitionsLive = metrics.gauge("partitions-live", "Partitions that the task owns.");
    partitionsWaiting =
        metrics.gauge("partitions-waiting", "Owned partitions that await a parent.");
    snapshotRanges =
        metrics.gauge("snapshot-ranges-remaining", "Key ranges that the task has to read.");
    bufferedBytes =
        metrics.gauge("buffered-bytes", "Bytes read from the stream and not yet published.");
    offsetBytes = metrics.gauge("offset-bytes", "The size of the task's offset.");
    // Worked out when it is read, so that it rises while the task's thread is held up by Kafka.
    metrics.gauge(
        "lag-ms",
        "How far the task's slowest partition or snapshot is behind; 0 when it has caught up.",
        () -> {
          long behind = System.currentTimeMillis() - slowestMillis.get();
          return behind > heartbeat.toMillis() + HEARTBEAT_DELAY_MILLIS ? behind : 0;
        });
    watermarkMillis =
        metrics.gauge("watermark-ms", "The low watermark, since 1970; 0 until there is one.");
  }

  @Override
  public void close() {
    metrics.close();
  }
}
