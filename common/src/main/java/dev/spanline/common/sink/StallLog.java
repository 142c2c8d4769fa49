package dev.spanline.common.sink;

import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says why a destination takes nothing: after 20 seconds, then each minute, and when it ends. */
public final class StallLog {
  private static final Logger LOG = LoggerFactory.getLogger(StallLog.class);
  private static final long FIRST_WARNING = Duration.ofSeconds(20).toNanos();
  private static final long BETWEEN_WARNINGS = Duration.ofMinutes(1).toNanos();

  private final String subject;
  private final LongSupplier nanoClock;
  private boolean waiting;
  private long since;
  private long warnAfter;

  /** {@code subject} starts a sentence. */
  public StallLog(String subject, LongSupplier nanoClock) {
    this.subject = subject;
    this.nanoClock = nanoClock;
  }

  /** Call this again and again while records wait. {@code why} gives whole sentences. */
  public void waiting(Supplier<String> why) {
    if (!waiting) {
      waiting = true;
      since = nanoClock.getAsLong();
      warnAfter = FIRST_WARNING;
    }
    long waited = nanoClock.getAsLong() - since;
    if (waited >= warnAfter) {
      warnAfter = waited + BETWEEN_WARNINGS;
      LOG.warn(
          "{} has made no progress for {} s. {}",
          subject,
          Duration.ofNanos(waited).toSeconds(),
          why.get());
    }
  }

  public void progress() {
    if (waiting && warnAfter > FIRST_WARNING) {
      LOG.info("{} makes progress again.", subject);
    }
    waiting = false;
  }
}
