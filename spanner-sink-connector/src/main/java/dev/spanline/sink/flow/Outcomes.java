package dev.spanline.sink.flow;

import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.sink.HeldRecord;
import dev.spanline.sink.apply.Verdict;
import dev.spanline.sink.order.Effect;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Acts on the verdict for a change: settles it, parks it, defers it or dead-letters it. */
final class Outcomes {
  private static final Logger LOG = LoggerFactory.getLogger(Outcomes.class);
  private static final Duration LOG_INTERVAL = Duration.ofMinutes(1);
  private static final Duration NOTABLE_WAIT = Duration.ofSeconds(15);

  private enum Notice {
    LATE,
    TIED,
    OVERRULED,
    WAITING
  }

  private final Parking parking;
  private final DeferredRecords deferred;
  private final BiConsumer<HeldRecord, BadRecordException> deadLetters;
  private final WaitTimeout waitTimeout;
  private final SinkMetrics metrics;
  private final Map<Notice, Instant> quietUntil = new EnumMap<>(Notice.class);

  Outcomes(
      Parking parking,
      DeferredRecords deferred,
      WaitTimeout waitTimeout,
      BiConsumer<HeldRecord, BadRecordException> deadLetters,
      SinkMetrics metrics) {
    this.deferred = deferred;
    this.deadLetters = deadLetters;
    this.parking = parking;
    this.waitTimeout = waitTimeout;
    this.metrics = metrics;
  }

  void accept(PendingChange pending, Verdict verdict, Instant now) {
    if (verdict instanceof Verdict.Done done) {
      finish(pending, done.effect(), now);
    } else if (verdict instanceof Verdict.Waiting waiting) {
      await(pending, waiting, now);
    } else if (verdict instanceof Verdict.NeedsShadow) {
      // A schema change can take longer than any timeout, and is no fault of the record.
      waitTimeout.restart(now);
      await(pending, new Verdict.Waiting("Its shadow table is being set up."), now);
    } else if (verdict instanceof Verdict.Refused refused) {
      reject(pending, new BadRecordException(refused.cause(), refused.remedy()));
    }
  }

  void reject(PendingChange pending, BadRecordException problem) {
    if (pending.maybeHalfWritten()) {
      throw new ConnectException(
          ("The record at %s may have reached its table but not its shadow table, so"
                  + " it cannot be sent to a dead-letter topic. %s Restart the task once that is repaired.")
              .formatted(pending.record, problem.getMessage()));
    }
    deadLetters.accept(pending.record, problem);
    pending.settle();
  }

  private void finish(PendingChange pending, Effect effect, Instant now) {
    metrics.count(effect);
    if (effect == Effect.LATE) {
      notice(
          Notice.LATE, pending, now, "came after a newer partial event, and was merged under it.");
    } else if (effect == Effect.TIED) {
      notice(Notice.TIED, pending, now, "was skipped: another event has the very same position.");
    } else if (effect == Effect.OVERRULED) {
      notice(
          Notice.OVERRULED,
          pending,
          now,
          "was skipped by its log position, though it is over a minute newer by the source's"
              + " clock. If the log's numbers were reset, or this is a second backfill, stop the"
              + " sink, empty the shadow tables and backfill again.");
    }
    if (pending.reread) {
      // It may be the parent that other changes wait for, in memory or still in Kafka.
      waitTimeout.restart(now);
    }
    pending.settle();
  }

  private void await(PendingChange pending, Verdict.Waiting waiting, Instant now) {
    String cause = waiting.cause();

    Instant since = pending.waitingSince();
    boolean parked = since != null;
    if (since == null) {
      since = pending.reread ? deferred.in(pending.record.partition()).waitingSince() : now;
    }
    pending.waitFor(waiting.row(), since);
    if (!pending.maybeHalfWritten() && waitTimeout.hasRunOut(since, now)) {
      String waited = " That is still so after wait.timeout.ms (%d).";
      reject(
          pending,
          new BadRecordException(
              cause + waited.formatted(waitTimeout.timeout().toMillis()), waiting.remedy()));
    } else if (parked || pending.maybeHalfWritten() || makeRoom(pending, now)) {
      if (since.plus(NOTABLE_WAIT).isBefore(now)) {
        notice(Notice.WAITING, pending, now, "is waiting. " + cause);
      }
      parking.add(pending);
    } else {
      defer(pending, now);
    }
  }

  private boolean makeRoom(PendingChange newcomer, Instant now) {
    while (!parking.hasRoom()) {
      PendingChange later = parking.evictFor(newcomer);
      if (later == null) {
        return false;
      }
      defer(later, now);
    }
    return true;
  }

  /** Lets go of the change, and remembers to fetch its record again. */
  private void defer(PendingChange pending, Instant now) {
    deferred.in(pending.record.partition()).add(pending.record, pending.reread, now);
    pending.settle();
  }

  /** Logs one record of each sort a minute; the metrics count them all. */
  private void notice(Notice notice, PendingChange pending, Instant now, String what) {
    if (now.isAfter(quietUntil.getOrDefault(notice, Instant.MIN))) {
      quietUntil.put(notice, now.plus(LOG_INTERVAL));
      LOG.warn(
          "The record at {}, for table {}, {}", pending.record, pending.change().table(), what);
    }
  }
}
