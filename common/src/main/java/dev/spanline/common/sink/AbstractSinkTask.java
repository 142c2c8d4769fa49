package dev.spanline.common.sink;

import dev.spanline.common.TaskMetrics;
import dev.spanline.common.Threads;
import dev.spanline.common.Version;
import dev.spanline.common.config.RegistryRetries;
import dev.spanline.common.config.TaskConfigs;
import dev.spanline.common.watermark.WatermarkKeeper;
import dev.spanline.common.watermark.WatermarkSettings;
import dev.spanline.common.watermark.WatermarkStore;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/**
 * Passes a worker's calls to a {@link Pipeline}, and lets no offset be committed before the dead
 * letters below it are in Kafka. A sink only says how its pipeline is built.
 */
public abstract class AbstractSinkTask extends SinkTask {
  /** Takes records to their destination. Only the task's thread calls it. */
  public interface Pipeline {
    /** Called after every poll, empty or not. */
    void put(Collection<SinkRecord> records);

    /** The answer for {@code preCommit}, in a map that can be changed. */
    Map<TopicPartition, OffsetAndMetadata> committable(
        Map<TopicPartition, OffsetAndMetadata> consumed);

    /** Drops what is held of these partitions, which their next owner reads again. */
    void revoke(Collection<TopicPartition> partitions);
  }

  private record Started(Pipeline pipeline, DeadLetters deadLetters) {}

  private final Deque<Runnable> cleanUps = new ArrayDeque<>();
  private final String metricsType;
  private @Nullable Started started;
  private boolean commitsOften;
  private long lastCommitRequest;

  protected AbstractSinkTask(String metricsType) {
    this.metricsType = metricsType;
  }

  protected abstract Pipeline newPipeline(
      Map<String, String> settings, TaskMetrics metrics, DeadLetters deadLetters);

  /** Clean-ups run last to first. A worker also stops a task whose start has failed. */
  protected final void atStop(Runnable cleanUp) {
    cleanUps.push(cleanUp);
  }

  /** Has task 0 record the applied watermark in this store, if the settings ask for that. */
  protected final void keepWatermarks(
      Map<String, String> settings, TaskMetrics metrics, WatermarkStore store) {
    WatermarkSettings watermarks = new WatermarkSettings(settings);
    commitsOften = !watermarks.sources().isEmpty();
    lastCommitRequest = System.nanoTime();
    if (commitsOften && TaskConfigs.taskNumber(settings) == 0) {
      atStop(
          new WatermarkKeeper(watermarks, store, metrics, threads("watermark", settings))::close);
    }
  }

  /** Makes daemon threads that are named after this task. */
  protected static ThreadFactory threads(String role, Map<String, String> settings) {
    String task = TaskConfigs.connectorName(settings) + "-" + TaskConfigs.taskNumber(settings);
    return Threads.daemons("spanline-" + role + "-" + task.replace("%", "%%"));
  }

  @Override
  public final String version() {
    return Version.CURRENT;
  }

  @Override
  public final void start(Map<String, String> settings) {
    RegistryRetries.warn(settings);
    TaskMetrics metrics =
        new TaskMetrics(
            metricsType, TaskConfigs.connectorName(settings), TaskConfigs.taskNumber(settings));
    atStop(metrics::close);
    DeadLetters deadLetters = new DeadLetters(context, settings, metrics);
    started = new Started(newPipeline(settings, metrics, deadLetters), deadLetters);
  }

  @Override
  public final void put(Collection<SinkRecord> records) {
    Started task = Objects.requireNonNull(started);
    if (commitsOften) {
      requestCommitIfDue();
    }
    try {
      task.pipeline().put(records);
    } catch (RetriableException e) {
      task.deadLetters().confirm();
      throw e;
    }
    task.deadLetters().confirm();
  }

  @Override
  public final Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    return started != null && started.deadLetters().allowCommit()
        ? started.pipeline().committable(consumed)
        : Map.of();
  }

  @Override
  public final void close(Collection<TopicPartition> partitions) {
    if (started != null) {
      started.pipeline().revoke(partitions);
    }
  }

  @Override
  public final void stop() {
    started = null;
    while (!cleanUps.isEmpty()) {
      cleanUps.pop().run();
    }
  }

  /**
   * The watermark follows the committed offsets, which a worker by default stores once a minute.
   */
  private void requestCommitIfDue() {
    // The pipeline may ask for a shorter one.
    context.timeout(WatermarkKeeper.INTERVAL.toMillis());
    if (System.nanoTime() - lastCommitRequest >= WatermarkKeeper.INTERVAL.toNanos()) {
      lastCommitRequest = System.nanoTime();
      context.requestCommit();
    }
  }
}
