package dev.spanline.sink.flow;

import com.google.cloud.spanner.SpannerException;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.sink.apply.BatchFailure;
import dev.spanline.sink.apply.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one batch at a time with the writing thread, while the next one fills. All state belongs to
 * the task's thread; the writing thread sees only the batch.
 */
final class Dispatcher {
  /** The changes that have not had to wait. */
  private final PendingQueue ready = new PendingQueue();

  private final SpannerPipeline.Parts parts;
  private final WaitTimeout waitTimeout;
  private final Parking parking;
  private final Outcomes outcomes;
  private final Retries retries;
  private @Nullable BatchInFlight inFlight;
  private Instant resumeAt = Instant.MIN;

  Dispatcher(SpannerPipeline.Parts parts, DeferredRecords deferred, WaitTimeout waitTimeout) {
    this.parts = parts;
    this.waitTimeout = waitTimeout;
    this.parking = new Parking(parts.limits());
    this.outcomes =
        new Outcomes(parking, deferred, waitTimeout, parts.deadLetters(), parts.metrics());
    this.retries = new Retries(parts.address(), parts.metrics(), parts.clock());
  }

  void add(PendingChange pending) {
    ready.add(pending);
  }

  /** For a change that was attempted with its transaction. */
  void settle(PendingChange pending, Verdict verdict, Instant now) {
    if (pending.record.isRevoked()) {
      pending.settle();
    } else {
      outcomes.accept(pending, verdict, now);
    }
  }

  @Nullable PendingChange nextReady() {
    return ready.first();
  }

  boolean isFull() {
    return ready.size() >= parts.limits().batchEvents()
        || ready.bytes() >= parts.limits().batchBytes();
  }

  boolean isWriting() {
    return inFlight != null || !ready.isEmpty();
  }

  boolean hasWaiting() {
    return parking.size() > 0;
  }

  /** Whether there is work that a long poll would hold up. */
  boolean isBusy() {
    return isWriting() || parking.isMoving();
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
    if (inFlight == null
        && !parts.catalog().isExpired()
        && !parts.clock().instant().isBefore(resumeAt)) {
      launch();
    }
    measure();
  }

  /** Those in flight are dropped when their batch ends. */
  void dropRevoked() {
    ready.removeIf(pending -> pending.record.isRevoked()).forEach(PendingChange::settle);
    parking.removeIf(pending -> pending.record.isRevoked()).forEach(PendingChange::settle);
    measure();
  }

  /** Has the waiting changes tried again at once. */
  void schemaChanged() {
    parking.hurry();
  }

  private void launch() {
    boolean parked = parking.beginRoundIfDue(parts.clock().instant());
    if (!parked && ready.isEmpty()) {
      return;
    }
    Catalog current = parts.catalog().current();
    List<PendingChange> batch = new ArrayList<>();
    for (PendingChange pending : parked ? parking.takeBatch() : ready.takeBatch(parts.limits())) {
      try {
        pending.alignWith(current);
        batch.add(pending);
      } catch (BadRecordException e) {
        outcomes.reject(pending, e);
      }
    }
    inFlight = new BatchInFlight(batch, parked, parts.schemaChanges().requestsEnded());
    inFlight.start(parts.writer(), parts.target(), current);
  }

  private void collect(BatchInFlight ended) {
    SpannerException failure = ended.failure();
    Instant now = parts.clock().instant();
    List<PendingChange> freed = ended.isParked() ? ended.finished() : List.of();
    // A success can restart the timeout, so this comes before any change of the batch times out.
    freed.forEach(pending -> waitTimeout.waitEnded(pending, now));
    List<PendingChange> undecided = new ArrayList<>();
    ended.forEach(
        (pending, attempt) -> {
          pending.attempted(attempt);
          Verdict verdict = attempt.verdict();
          if (pending.record.isRevoked()) {
            pending.settle();
          } else if (verdict == null) {
            undecided.add(pending);
          } else {
            parts.schemaChanges().requestShadows(attempt, ended.schemaRequestsEnded);
            outcomes.accept(pending, verdict, now);
          }
        });
    if (ended.isParked()) {
      parking.batchEnded(freed, undecided, now);
    } else {
      ready.putBack(undecided);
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
      parts.catalog().expire();
    }
  }

  private void measure() {
    SinkMetrics metrics = parts.metrics();
    int writing = inFlight == null ? 0 : inFlight.size();
    metrics.bufferedEvents.set(ready.size() + parking.size() + writing);
    metrics.bufferedBytes.set(
        ready.bytes() + parking.bytes() + (inFlight == null ? 0 : inFlight.bytes()));
    metrics.waitingEvents.set(
        parking.size() + (inFlight != null && inFlight.isParked() ? writing : 0));
  }

  /** The record is no dead letter: an outage can look the same, and it may have been committed. */
  private static ConnectException hopeless(PendingChange pending, SpannerException failure) {
    return new ConnectException(
        ("For %d minutes Spanner has answered %s to the record at %s alone, for table"
                + " %s. If Spanner takes other writes, look at that record. Then restart the task.")
            .formatted(
                FailureHistory.LONGEST_UNEXPLAINED.toMinutes(),
                failure.getErrorCode(),
                pending.record,
                pending.change().table()));
  }
}
