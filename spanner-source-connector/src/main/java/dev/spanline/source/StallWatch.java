package dev.spanline.source;

import static java.util.stream.Collectors.toSet;

import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.config.SourceMetrics;
import dev.spanline.source.lineage.SnapshotRange;
import dev.spanline.source.lineage.Work;
import dev.spanline.source.time.Nanos;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a task's slowest work, for {@code lag-ms} and to say why it stands still. */
final class StallWatch {
  private static final Logger LOG = LoggerFactory.getLogger(StallWatch.class);
  private static final Duration FIRST_WARNING = Duration.ofSeconds(20);
  private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(1);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);

  /** After a longer gap between polls, it was the worker that held the task up, not Spanner. */
  private static final Duration LONGEST_POLL_GAP = Duration.ofSeconds(10);

  private record Observation(Work slowest, long snapshotRows) {}

  private final SourceMetrics metrics;
  private final LongSupplier clock;
  private final String spanner;
  private final long end;
  private final long limitNanos;
  private final long heartbeatNanos;
  private @Nullable Observation last;
  private long movedAt;
  private long warnAt;
  private long lookAt;

  /** {@code clock} gives nanoseconds. */
  StallWatch(SourceConfig config, String spanner, SourceMetrics metrics, LongSupplier clock) {
    this.metrics = metrics;
    this.clock = clock;
    this.spanner = spanner;
    this.end = config.end();
    this.limitNanos = Math.min(FIRST_WARNING.toNanos(), config.stallTimeout().toNanos());
    this.heartbeatNanos = config.heartbeatInterval().toNanos();
    this.movedAt = clock.getAsLong();
    this.warnAt = movedAt + limitNanos;
    this.lookAt = movedAt;
  }

  void connecting() {
    warnIfDue("Spanner has not answered the task's first queries");
  }

  void awaitingOffsets() {
    warnIfDue(
        "it waits for the worker to read the offsets, or to store task 0's (offset.flush.interval.ms)");
  }

  void reading(Collection<Work> owned, List<Work> runnable) {
    long now = clock.getAsLong();
    if (now - lookAt < 0) {
      return;
    }
    boolean heldUp = now - lookAt > LONGEST_POLL_GAP.toNanos();
    lookAt = now + BETWEEN_LOOKS.toNanos();
    Set<String> running = runnable.stream().map(Work::id).collect(toSet());
    Work slowest =
        owned.stream()
            .filter(work -> work.time() <= end)
            .min(
                Comparator.comparingLong(Work::time)
                    .thenComparing(work -> !running.contains(work.id())))
            .orElse(null);
    metrics.slowestMillis.set((slowest == null ? Nanos.NEVER : slowest.time()) / Nanos.PER_MILLI);
    Observation current =
        slowest == null ? null : new Observation(slowest, metrics.snapshotRows.sum());
    if (heldUp || current == null || !current.equals(last)) {
      last = current;
      movedAt = now;
      // An idle partition moves only with its heartbeats.
      warnAt = now + Math.max(limitNanos, heartbeatNanos + heartbeatNanos / 4);
    } else {
      warnIfDue(reason(current.slowest, running.contains(current.slowest.id())));
    }
  }

  private static String reason(Work slowest, boolean runs) {
    if (!runs) {
      return "it waits for another task's partition or snapshot, or for the worker to store offsets (offset.flush.interval.ms)";
    }
    return slowest instanceof SnapshotRange range
        ? "Spanner has not answered the snapshot's read of " + range.table()
        : "Spanner has not answered the query, or a read of rows or the schema, for the changes from "
            + Nanos.text(slowest.time());
  }

  private void warnIfDue(String reason) {
    long now = clock.getAsLong();
    if (now - warnAt >= 0) {
      warnAt = now + BETWEEN_WARNINGS.toNanos();
      LOG.warn(
          "The task has made no progress with {} for {} s: {}.",
          spanner,
          (now - movedAt) / Nanos.PER_SECOND,
          reason);
    }
  }
}
