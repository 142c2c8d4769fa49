package dev.spanline.common.watermark;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.spanline.common.TaskMetrics;
import dev.spanline.common.change.ProgressTopic;
import dev.spanline.common.sink.StallLog;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records a sink's applied watermarks from a thread of its own. Task 0 has one. A failure holds the
 * watermarks back, and never the records.
 */
public final class WatermarkKeeper implements AutoCloseable {
  /** How often it looks, and how often tasks should commit their offsets. */
  public static final Duration INTERVAL = Duration.ofMillis(500);

  private static final Logger LOG = LoggerFactory.getLogger(WatermarkKeeper.class);
  private static final int NAMED_PARTITIONS = 5;

  private final WatermarkSettings settings;
  private final WatermarkStore store;
  private final Thread thread;
  private final AtomicLong appliedMillis;
  private final AtomicLong pendingLetters;
  private final Map<String, StallLog> stalls;
  private String failure = "";
  private volatile boolean closed;

  public WatermarkKeeper(
      WatermarkSettings settings,
      WatermarkStore store,
      TaskMetrics metrics,
      ThreadFactory threads) {
    this.settings = settings;
    this.store = store;
    this.appliedMillis =
        metrics.gauge(
            "applied-watermark-ms",
            "The lowest of the sources' applied watermarks; 0 until each has one.");
    this.pendingLetters =
        metrics.gauge(
            "pending-dead-letters", "Dead letters that had not been resent at the last watermark.");
    this.stalls =
        Maps.toMap(
            settings.sources(),
            source -> new StallLog("The applied watermark of " + source, System::nanoTime));
    this.thread = threads.newThread(this::run);
    thread.start();
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(1));
  }

  private void run() {
    try (KafkaSinkLog log = new KafkaSinkLog(settings, "applied")) {
      AppliedWatermarks watermarks = new AppliedWatermarks(log, store, System::nanoTime);
      while (!closed) {
        Map<String, Watermark> before = watermarks.recorded();
        advance(watermarks);
        report(before, watermarks);
        LockSupport.parkNanos(INTERVAL.toNanos() * (failure.isEmpty() ? 1 : 4));
      }
      // Kafka's clients refuse to close on an interrupted thread.
      Thread.interrupted();
    }
  }

  private void advance(AppliedWatermarks watermarks) {
    try {
      watermarks.advance();
      failure = "";
    } catch (RuntimeException e) {
      if (failure.isEmpty() && !closed) {
        LOG.info("Updating the applied watermark failed, and will be retried. {}", e.toString());
      }
      failure = e.toString();
    }
  }

  private void report(Map<String, Watermark> before, AppliedWatermarks watermarks) {
    Map<String, Watermark> now = watermarks.recorded();
    stalls.forEach(
        (source, stall) -> {
          Watermark one = now.get(source);
          if (one == null || one.equals(before.get(source))) {
            stall.waiting(() -> reason(source, watermarks.awaited()));
          } else {
            stall.progress();
            pendingLetters.set(one.deadLetters());
          }
        });
    if (now.size() == stalls.size()) {
      appliedMillis.set(
          now.values().stream().mapToLong(one -> one.time().toEpochMilli()).min().orElseThrow());
    }
  }

  private String reason(String source, Set<TopicPartition> awaited) {
    if (!failure.isEmpty()) {
      return failure;
    }
    return awaited.isEmpty()
        ? "The topic %s has no later one. Check that the source runs with that topic.prefix; a snapshot holds it back, and so does the worker's offset.flush.interval.ms."
            .formatted(ProgressTopic.of(source))
        : "The group %s has yet to catch up in %d partitions, such as %s."
            .formatted(
                settings.sinkGroup(),
                awaited.size(),
                awaited.stream().limit(NAMED_PARTITIONS).toList());
  }
}
