package dev.spanline.sink.flow;

import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.apply.Verdict;
import dev.spanline.sink.order.Effect;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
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
    WAITING
  }

  private final Ledger ledger;
  private final Parking parking;
  private final WaitTimeout waitTimeout;
  private final SinkMetrics metrics;
  private final Map<Notice, Instant> quietUntil = new EnumMap<>(Notice.class);

  Outcomes(Ledger ledger, Parking parking, WaitTimeout waitTimeout, SinkMetrics metrics) {
    this.ledger = ledger;
    this.parking = parking;
    this.waitTimeout = waitTimeout;
    this.metrics = metrics;
  }

  void accept(PendingChange pending, Verdict verdict, Instant now) {
    if (verdict instanceof Verdict.Done done) {
      finish(pending, done.effect(), now);
    } else if (verdict instanceof Verdict.Waiting waiting) {
      hold(pending, waiting, now);
    } else if (verdict instanceof Verdict.Refused refused) {
      reject(pending, new BadRecordException(refused.cause(), refused.remedy()));
    }
  }

  void reject(PendingChange pending, BadRecordException problem) {
    if (pending.maybeHalfWritten) {
      throw new ConnectException(
          ("The record at offset %d of %s may have reached its table but not its shadow table, so"
                  + " it cannot be set aside. %s Restart the task once that is repaired.")
              .formatted(pending.ticket.offset(), pending.ticket.partition, problem.getMessage()));
    }
    ledger.reject(pending.ticket, problem);
    ledger.settle(pending);
  }

  private void finish(PendingChange pending, Effect effect, Instant now) {
    metrics.count(effect);
    if (effect == Effect.LATE) {
      notice(
          Notice.LATE, pending, now, "came after a newer partial event, and was merged under it.");
    } else if (effect == Effect.TIED) {
      notice(Notice.TIED, pending, now, "was skipped: another event has the very same position.");
    }
    if (pending.ticket.reread) {
      // It may be the parent of those in memory, or of others still in Kafka.
      waitTimeout.renew(now);
    }
    ledger.settle(pending);
  }

  private void hold(PendingChange pending, Verdict.Waiting waiting, Instant now) {
    String cause = waiting.cause();
    pending.waitsFor = waiting.row();
    Ticket ticket = pending.ticket;
    Instant since = pending.waitingSince;
    boolean parked = since != null;
    if (since == null) {
      since = ticket.reread ? ledger.deferredIn(ticket.partition).waitingSince() : now;
      ledger.beginWaiting(pending, since);
    }
    if (!pending.maybeHalfWritten && waitTimeout.hasRunOut(since, now)) {
      String waited = " That is still so after wait.timeout.ms (%d).";
      reject(
          pending,
          new BadRecordException(
              cause + waited.formatted(waitTimeout.timeout().toMillis()), waiting.remedy()));
    } else if (parked || pending.maybeHalfWritten || makeRoom(pending, now)) {
      if (since.plus(NOTABLE_WAIT).isBefore(now)) {
        notice(Notice.WAITING, pending, now, "is waiting. " + cause);
      }
      parking.add(pending);
    } else {
      ledger.defer(pending, now);
    }
  }

  private boolean makeRoom(PendingChange newcomer, Instant now) {
    while (!parking.hasRoom()) {
      PendingChange later = parking.evictFor(newcomer);
      if (later == null) {
        return false;
      }
      ledger.defer(later, now);
    }
    return true;
  }

  /** Logs one record of each sort a minute; the metrics count them all. */
  private void notice(Notice notice, PendingChange pending, Instant now, String what) {
    if (now.isAfter(quietUntil.getOrDefault(notice, Instant.MIN))) {
      quietUntil.put(notice, now.plus(LOG_INTERVAL));
      LOG.warn(
          "The record at offset {} of {}, for table {}, {}",
          pending.ticket.offset(),
          pending.ticket.partition,
          pending.change.table(),
          what);
    }
  }
}
