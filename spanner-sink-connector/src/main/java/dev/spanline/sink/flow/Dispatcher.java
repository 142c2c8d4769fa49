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
  private final Patience patience;
  private final Parking parking;
  private final Outcomes outcomes;
  private final Retries retries;
  private @Nullable Flight flight;
  private Instant resumeAt = Instant.MIN;

  Dispatcher(Pipeline.Parts parts, Ledger ledger, Patience patience) {
    this.limits = parts.limits();
    this.target = parts.target();
    this.writer = parts.writer();
    this.catalog = parts.catalog();
    this.clock = parts.clock();
    this.ledger = ledger;
    this.patience = patience;
    this.parking = new Parking(limits);
    this.outcomes = new Outcomes(ledger, parking, patience, parts.metrics());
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
    return flight != null || !ready.isEmpty();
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
    Pending next = ready.first();
    return Longs.min(
        next == null ? Long.MAX_VALUE : next.madeMillis,
        flight == null ? Long.MAX_VALUE : flight.oldestMillis(),
        parking.oldestMillis());
  }

  /** Waits for the batch in flight to end; false if there is none, or it takes too long. */
  boolean awaitProgress(Duration longest) {
    if (flight == null || !flight.await(longest)) {
      return false;
    }
    advance();
    return true;
  }

  /** Collects the batch in flight if it has ended, and starts the next. */
  void advance() {
    if (flight != null && flight.await(Duration.ZERO)) {
      Flight ended = flight;
      flight = null;
      collect(ended);
    }
    if (flight == null && !catalog.isExpired() && !clock.instant().isBefore(resumeAt)) {
      launch();
    }
  }

  void revoke(Collection<TopicPartition> partitions) {
    Predicate<Pending> lost = pending -> partitions.contains(pending.ticket.partition);
    ready.removeIf(lost).forEach(ledger::settle);
    parking.removeIf(lost).forEach(ledger::settle);
    if (flight != null) {
      flight.batch().stream().filter(lost).forEach(pending -> pending.ticket.revoked = true);
    }
  }

  private void launch() {
    PendingQueue due = parking.due(clock.instant());
    PendingQueue origin = due.isEmpty() ? ready : due;
    if (origin.isEmpty()) {
      return;
    }
    Catalog current = catalog.current();
    List<Pending> batch = new ArrayList<>();
    for (Pending pending : origin == due ? parking.takeBatch() : ready.takeBatch(limits)) {
      try {
        pending.alignWith(current);
        batch.add(pending);
      } catch (BadRecordException e) {
        outcomes.reject(pending, e);
      }
    }
    flight = new Flight(batch, origin, origin == due);
    flight.start(writer, target, current);
  }

  private void collect(Flight ended) {
    SpannerException failure = ended.failure();
    Instant now = clock.instant();
    // First, so that nothing times out beside a success of the same batch.
    if (ended.isRetry()) {
      ended.finished().forEach(pending -> patience.waitEnded(pending, now));
    }
    List<Pending> undecided = new ArrayList<>();

    ended.forEach(
        (pending, submission) -> {
          Verdict verdict = submission.verdict();
          pending.inDoubt |= submission.inDoubt();
          if (pending.ticket.revoked) {
            ledger.settle(pending);
          } else if (verdict == null) {
            undecided.add(pending);
          } else {
            pending.setbacks.clear();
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
    for (Pending pending : undecided) {
      pending.setbacks.add(failure.getErrorCode(), undecided.size(), now);
      if (pending.setbacks.isHopeless(now)) {
        throw hopeless(pending, failure);
      }
    }
    if (BatchFailure.of(failure) == BatchFailure.SCHEMA_CHANGED) {
      catalog.expire();
    }
  }

  /** It is no dead letter: an outage can look the same, and its commit may have happened. */
  private static ConnectException hopeless(Pending pending, SpannerException failure) {
    return new ConnectException(
        ("For %d minutes Spanner has answered %s to the record at offset %d of %s alone, for table"
                + " %s. If Spanner takes other writes, look at that record. Then restart the task.")
            .formatted(
                Setbacks.LONGEST_UNEXPLAINED.toMinutes(),
                failure.getErrorCode(),
                pending.ticket.offset(),
                pending.ticket.partition,
                pending.change.table()));
  }
}
