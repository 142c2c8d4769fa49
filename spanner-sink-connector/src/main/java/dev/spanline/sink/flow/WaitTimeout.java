package dev.spanline.sink.flow;

import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Decides when a change has waited too long. The event that it needs may be further on in a
 * backlog, so the time counts only once the task has caught up. A task cannot see its partitions'
 * ends, so it takes any old record as a sign of a backlog.
 */
final class WaitTimeout {
  private final Duration timeout;
  private Instant lastRestart = Instant.MIN;

  WaitTimeout(Duration timeout) {
    this.timeout = timeout;
  }

  Duration timeout() {
    return timeout;
  }

  /** For a record that has yet to have its first attempt. */
  void observe(SinkRecord record, Instant now) {
    Long produced = record.timestamp();
    if (produced == null || produced < now.toEpochMilli() - timeout.toMillis() / 2) {
      restart(now);
    }
  }

  /**
   * A change has succeeded after a wait, and others may have been waiting for that one. A brief
   * wait does not count: a busy stream has those all the time, and would keep an orphan waiting for
   * ever.
   */
  void waitEnded(PendingChange pending, Instant now) {
    Instant since = pending.waitingSince();
    if (since != null && !now.isBefore(since.plus(timeout.dividedBy(10)))) {
      restart(now);
    }
  }

  /** Starts every change's time afresh. */
  void restart(Instant now) {
    lastRestart = now;
  }

  boolean hasRunOut(Instant waitingSince, Instant now) {
    Instant from = waitingSince.isAfter(lastRestart) ? waitingSince : lastRestart;
    return !now.isBefore(from.plus(timeout));
  }
}
