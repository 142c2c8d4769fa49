package dev.spanline.sink.flow;

import com.google.cloud.spanner.SpannerException;
import com.google.common.primitives.Longs;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.sink.apply.BatchFailure;
import dev.spanline.sink.apply.Target;
import dev.spanline.sink.apply.Verdict;
import dev.spanline.sink.catalog.CatalogCache;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one batch at a time with the writing thread, while the next one fills. All state belongs to
 * the task's thread; the writing thread sees only the batch.
 */
final class Dispatcher {
  private final PendingQueue ready = new PendingQueue();
  private final Limits limits;
  private final Target target;
  private final Executor writer;
  private final CatalogCache catalog;
  private final InstantSource clock;
  private final Ledger ledger;
  private final WaitTimeout waitTimeout;
  private final Parking parking;
  private final Outcomes outcomes;
  private final Retries retries;
  private @Nullable BatchInFlight inFlight;
  private Instant resumeAt = Instant.MIN;

  Dispatcher(SpannerPipeline.Parts parts, Ledger ledger, WaitTimeout waitTimeout) {
    this.limits = parts.limits();
    this.target = parts.target();
    this.writer = parts.writer();
    this.catalog = parts.catalog();
    this.clock = parts.clock();
    this.ledger = ledger;
    this.waitTimeout = waitTimeout;
    this.parking = new Parking(limits);
    this.outcomes = new Outcomes(ledger, parking, waitTimeout, parts.metrics());
    this.retries = new Retries(parts);
  }

  /** The changes that have yet to be tried. */
  PendingQueue ready() {
    return ready;
  }

  boolean isFull() {
    return ready.size() >= limits.batchEvents() || ready.bytes() >= limits.batchBytes();
  }

  boolean isWriting() {
    return inFlight != null || !ready.isEmpty();
  }

  boolean hasWaiting() {
    return !parking.isEmpty();
  }

  /** Whether there is work that a long poll would hold up. */
  boolean isBusy() {
    return isWriting() || parking.isMoving();
  }

  /** When the oldest change in memory was made; Long.MAX_VALUE if there is none. */
  long oldestMillis() {
    PendingChange next = ready.first();
    return Longs.min(
        next == null ? Long.MAX_VALUE : next.madeMillis,
        inFlight == null ? Long.MAX_VALUE : inFlight.oldestMillis(),
        parking.oldestMillis());
  }

  /** Waits for the batch in flight to end; false if there is none, or it takes too long. */
  boolean awaitProgress(Duration longest) {
    if (inFlight == null || !inFlight.await(longest)) {
      return false;
    }
    advance();
    return true;
  }

  /** Collects the batch in flight if it has ended, and starts the next. */
  void advance() {
    if (inFlight != null && inFlight.await(Duration.ZERO)) {
      BatchInFlight ended = inFlight;
      inFlight = null;
      collect(ended);
    }
    if (inFlight == null && !catalog.isExpired() && !clock.instant().isBefore(resumeAt)) {
      launch();
    }
  }

  void revoke(Collection<TopicPartition> partitions) {
    Predicate<PendingChange> lost = pending -> partitions.contains(pending.ticket.partition);
    ready.removeIf(lost).forEach(ledger::settle);
    parking.removeIf(lost).forEach(ledger::settle);
    if (inFlight != null) {
      inFlight.batch().stream().filter(lost).forEach(pending -> pending.ticket.revoked = true);
    }
  }

  private void launch() {
    PendingQueue due = parking.due(clock.instant());
    PendingQueue origin = due.isEmpty() ? ready : due;
    if (origin.isEmpty()) {
      return;
    }
    Catalog current = catalog.current();
    List<PendingChange> batch = new ArrayList<>();
    for (PendingChange pending : origin == due ? parking.takeBatch() : ready.takeBatch(limits)) {
      try {
        pending.alignWith(current);
        batch.add(pending);
      } catch (BadRecordException e) {
        outcomes.reject(pending, e);
      }
    }
    inFlight = new BatchInFlight(batch, origin, origin == due);
    inFlight.start(writer, target, current);
  }

  private void collect(BatchInFlight ended) {
    SpannerException failure = ended.failure();
    Instant now = clock.instant();
    // First, so that nothing times out beside a success of the same batch.
    if (ended.isRetry()) {
      ended.finished().forEach(pending -> waitTimeout.waitEnded(pending, now));
    }
    List<PendingChange> undecided = new ArrayList<>();

    ended.forEach(
        (pending, submission) -> {
          Verdict verdict = submission.verdict();
          pending.maybeHalfWritten |= submission.maybeHalfWritten();
          if (pending.ticket.revoked) {
            ledger.settle(pending);
          } else if (verdict == null) {
            undecided.add(pending);
          } else {
            pending.failures.clear();
            outcomes.accept(pending, verdict, now);
          }
        });
    ended.origin().putBack(undecided);
    if (ended.isRetry()) {
      parking.tried(ended.finished(), now);
    }
    if (failure == null) {
      retries.succeeded();
      return;
    }
    resumeAt = now.plus(retries.after(failure));
    for (PendingChange pending : undecided) {
      pending.failures.add(failure.getErrorCode(), undecided.size(), now);
      if (pending.failures.isHopeless(now)) {
        throw hopeless(pending, failure);
      }
    }
    if (BatchFailure.of(failure) == BatchFailure.SCHEMA_CHANGED) {
      catalog.expire();
    }
  }

  /** It is no dead letter: an outage can look the same, and its commit may have happened. */
  private static ConnectException hopeless(PendingChange pending, SpannerException failure) {
    return new ConnectException(
        ("For %d minutes Spanner has answered %s to the record at offset %d of %s alone, for table"
                + " %s. If Spanner takes other writes, look at that record. Then restart the task.")
            .formatted(
                FailureHistory.LONGEST_UNEXPLAINED.toMinutes(),
                failure.getErrorCode(),
                pending.ticket.offset(),
                pending.ticket.partition,
                pending.change.table()));
  }
}
