package dev.spanline.source;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.spanline.common.config.TaskConfigs;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.config.SourceMetrics;
import dev.spanline.source.spanner.DatabaseReader;
import dev.spanline.source.spanner.StreamClient;
import dev.spanline.source.task.BackgroundPool;
import io.grpc.StatusRuntimeException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/** Owns a task's resources, connects in the background, and keeps every poll short. */
final class RunningTask implements AutoCloseable {
  private static final long LONGEST_POLL_MILLIS = 50;

  private final SourceConfig config;
  private final SourceMetrics metrics;
  private final DatabaseReader database;

  private final StallWatch stalls;
  private final Semaphore wakeups = new Semaphore(0);
  private final BackgroundPool background = new BackgroundPool("source", 1, this::wake);
  private final Future<Publisher> connecting;
  private @Nullable Publisher publisher;
  private volatile boolean progressDropped;

  RunningTask(Map<String, String> settings, OffsetStorageReader offsets) {
    this.config = new SourceConfig(settings);
    int task = TaskConfigs.taskNumber(settings);
    int tasks = TaskConfigs.taskCount(settings);
    this.metrics =
        new SourceMetrics(TaskConfigs.connectorName(settings), task, config.heartbeatInterval());
    try {
      this.database =
          new DatabaseReader(
              config.spanner(),
              StreamClient.REQUEST_TAG,
              config.snapshotParallelism(),
              metrics.retries::increment);
    } catch (RuntimeException e) {
      metrics.close();
      throw e;
    }
    this.stalls =
        new StallWatch(config, config.spanner().databaseAndAddress(), metrics, System::nanoTime);
    if (task == 0) {
      TransformChecks.warn(config);
    }
    PublisherFactory factory =
        new PublisherFactory(
            config, task, tasks, metrics, database, stalls, background, this::wake);
    this.connecting = background.submit(() -> factory.connect(offsets));
  }

  List<SourceRecord> poll() throws InterruptedException {
    if (progressDropped) {
      throw new ConnectException(
          "A transform dropped a record for topic %s. Those records carry the connector's offsets, so it would never advance. Give the transform a predicate that leaves this topic alone."
              .formatted(config.progressTopic()));
    }
    List<SourceRecord> records = collect();
    if (records.isEmpty() && wakeups.tryAcquire(LONGEST_POLL_MILLIS, MILLISECONDS)) {
      return collect();
    }
    return records;
  }

  /** Called on any thread for a record that did not reach Kafka. */
  void noteDropped(SourceRecord record) {
    if (ProgressReporter.isProgress(record)) {
      progressDropped = true;
    }
  }

  @Override
  public synchronized void close() {
    background.close();
    if (publisher != null) {
      publisher.close();
    }
    database.close();

    metrics.close();
  }

  private synchronized List<SourceRecord> collect() {
    wakeups.drainPermits();
    if (background.isClosed()) {
      return List.of();
    }
    try {
      if (publisher == null && connecting.isDone()) {
        publisher = BackgroundPool.outcome(connecting);
      }
      if (publisher == null) {
        stalls.connecting();
        return List.of();
      }
      return publisher.collect();
    } catch (StatusRuntimeException e) {
      throw new ConnectException(
          "The information schema of %s cannot be read (%s). Check that the database exists and that the connector may read it."
              .formatted(
                  config.spanner().databaseAndAddress(), SpannerErrors.describe(e.getStatus())));
    }
  }

  private void wake() {
    if (wakeups.availablePermits() == 0) {
      wakeups.release();
    }
  }
}
