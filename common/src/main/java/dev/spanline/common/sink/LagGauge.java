package dev.spanline.common.sink;

import dev.spanline.common.TaskMetrics;
import java.time.InstantSource;

/** A sink's {@code lag-ms}: the age of its oldest unsettled record, or 0 if it has none. */
public final class LagGauge {
  /** Finding the oldest record takes a walk over all of them, which is too much for each poll. */
  private static final long BETWEEN_WALKS_MILLIS = 500;

  private final UnsettledOffsets unsettled;
  private final InstantSource clock;
  private long lastWalk;
  private long oldestHeld = Long.MAX_VALUE;
  private volatile long oldest = Long.MAX_VALUE;

  public LagGauge(TaskMetrics metrics, UnsettledOffsets unsettled, InstantSource clock) {
    this.unsettled = unsettled;
    this.clock = clock;
    metrics.gauge(
        "lag-ms",
        "The age of the oldest record that is read and not yet written.",
        () -> Math.max(0, clock.millis() - oldest));
  }

  /** {@code otherMillis} is the time of the oldest record that is due but not held, if any. */
  public void update(long otherMillis) {
    long now = clock.millis();
    if (unsettled.isEmpty()
        || oldestHeld == Long.MAX_VALUE
        || Math.abs(now - lastWalk) >= BETWEEN_WALKS_MILLIS) {
      lastWalk = now;
      oldestHeld =
          unsettled.records().mapToLong(HeldRecord::sinceMillis).min().orElse(Long.MAX_VALUE);
    }
    oldest = Math.min(oldestHeld, otherMillis);
  }

  /** Lets the lag rise from now until the next update, while records cannot be decoded yet. */
  public void recordsArrived() {
    oldest = Math.min(oldest, clock.millis());
  }
}
