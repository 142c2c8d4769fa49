package dev.spanline.sink.flow;

import static java.util.Objects.requireNonNull;

import com.google.cloud.spanner.SpannerException;
import dev.spanline.common.Backoff;
import dev.spanline.common.sink.StallLog;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.sink.apply.BatchFailure;
import dev.spanline.sink.apply.Submission;
import dev.spanline.sink.apply.TransactionTarget.Span;
import dev.spanline.sink.apply.Verdict;
import dev.spanline.sink.transaction.Gate;
import dev.spanline.sink.transaction.Membership;
import dev.spanline.sink.transaction.SourceTransaction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands the gate's whole transactions to the writing thread, one batch at a time, and acts on how
 * each ends. For the task's thread.
 */
final class TransactionDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionDispatcher.class);
  private static final Backoff WHILE_BLOCKED =
      new Backoff(Duration.ofMillis(50), Duration.ofSeconds(2));

  /** A batch that keeps failing may be too large to finish. */
  private static final int FAILURES_BEFORE_HALVING = 10;

  private final SpannerPipeline.Parts shared;
  private final TransactionParts parts;
  private final Gate<HeldPiece> gate;
  private final Dispatcher rows;
  private final WaitTimeout waitTimeout;
  private final Predicate<Membership> overtaken;
  private final Retries retries;
  private final StallLog stall;

  /** With no batch, it is the read of {@link #unfinished}. */
  private @Nullable CompletableFuture<Optional<Span>> call;

  private @Nullable TransactionBatch batch;
  private long schemaRequestsEnded;

  private boolean stopped;
  private boolean hasAsked;

  /** Transactions that must share their next commit, as the target says or a failure shows. */
  private @Nullable Span unfinished;

  private Instant resumeAt = Instant.MIN;
  private int failures;
  private int mostTransactions = Integer.MAX_VALUE;
  private String oldest = "";
  private Instant oldestSince = Instant.MIN;
  private String obstacle = "";

  TransactionDispatcher(
      SpannerPipeline.Parts shared,
      TransactionParts parts,
      Gate<HeldPiece> gate,
      Dispatcher rows,
      WaitTimeout waitTimeout,
      Predicate<Membership> overtaken) {
    this.overtaken = overtaken;
    this.shared = shared;
    this.parts = parts;
    this.gate = gate;
    this.rows = rows;
    this.waitTimeout = waitTimeout;
    this.retries = new Retries(shared.address(), shared.metrics(), shared.clock());
    this.stall =
        new StallLog(
            "The next source transaction",
            () -> TimeUnit.MILLISECONDS.toNanos(shared.clock().millis()));
  }

  /** Whether it has thrown over a transaction, which the gate then no longer holds back. */
  boolean hasStopped() {
    return stopped;
  }

  boolean isWriting() {
    return call != null;
  }

  boolean hasWork() {
    return call != null || !gate.oldest().isEmpty();
  }

  /** Collects the batch in flight if it has ended, and starts the next. */
  void advance() {
    Instant now = shared.clock().instant();
    if (call != null && call.isDone()) {
      collect(call, now);
    }
    if (call == null) {
      SourceTransaction<HeldPiece> oversized = gate.takeOversized();
      if (oversized != null) {
        applyInParts(oversized, "It takes over half of buffer.max.bytes. Raise that.");
      }
      watch(now);
      if (!shared.catalog().isExpired() && !now.isBefore(resumeAt)) {
        launch();
      }
    }
    shared.metrics().gatedEvents.set(gate.size() + (batch == null ? 0 : batch.events()));
    shared.metrics().gatedBytes.set(gate.bytes() + (batch == null ? 0 : batch.bytes()));
  }

  private void launch() {
    if (gate.peek() == null) {
      return;
    }
    if (!hasAsked) {
      call = CompletableFuture.supplyAsync(parts.target()::lastBatch, shared.writer());
      return;
    }
    TransactionBatch next = gather();
    if (next.transactions.isEmpty()) {
      return;
    }
    Catalog catalog = shared.catalog().current();
    Span span = unfinished == null ? next.span() : unfinished;
    next.prepare(catalog);
    batch = next;
    schemaRequestsEnded = shared.schemaChanges().requestsEnded();
    call =
        CompletableFuture.supplyAsync(
            () -> {
              next.write(parts.target(), catalog, span);
              return Optional.empty();
            },
            shared.writer());
  }

  private TransactionBatch gather() {
    TransactionBatch gathered = new TransactionBatch();
    long first = requireNonNull(gate.peek()).place();
    Span whole = unfinished == null || first > unfinished.last() ? null : unfinished;
    unfinished = whole;
    boolean resumes = whole != null && first >= whole.first();
    if (resumes && !gate.gatherThrough(requireNonNull(whole).last())) {
      return gathered;
    }
    long last = whole == null ? Long.MAX_VALUE : resumes ? whole.last() : whole.first() - 1;
    for (SourceTransaction<HeldPiece> next = gate.peek();
        next != null && next.place() <= last;
        next = gate.peek()) {
      if (resumes) {
        gathered.transactions.add(next);
      } else if (!gathered.tryAdd(next, shared.limits(), mostTransactions)) {
        break;
      }
      gate.take(next);
    }
    return gathered;
  }

  private void collect(CompletableFuture<Optional<Span>> ended, Instant now) {
    TransactionBatch written = batch;
    call = null;
    batch = null;
    SpannerException failure = null;
    try {
      Optional<Span> found = ended.join();
      if (written == null) {
        hasAsked = true;
        unfinished = found.orElse(null);
      }
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof SpannerException known)) {
        throw new ConnectException(
            String.valueOf(requireNonNull(e.getCause()).getMessage()), e.getCause());
      }
      failure = known;
    }
    if (written != null) {
      settle(written, now);
    }
    if (failure == null) {
      retries.succeeded();
      return;
    }
    resumeAt = now.plus(retries.after(failure));
    if (written != null && ++failures >= FAILURES_BEFORE_HALVING) {
      mostTransactions = Math.max(1, written.transactions.size() / 2);
    }
    if (BatchFailure.of(failure) == BatchFailure.SCHEMA_CHANGED) {
      shared.catalog().expire();
    }
  }

  private void settle(TransactionBatch written, Instant now) {
    int committed = written.progress.committed();
    for (int index = 0; index < committed; index++) {
      written.forEach(
          index, (change, attempt) -> rows.settle(change, requireNonNull(attempt.verdict()), now));
      written.transactions.get(index).pieces().forEach(piece -> piece.record().release());
      gate.applied(written.transactions.get(index));
    }
    if (committed > 0) {
      stall.progress();
      failures = 0;
      mostTransactions = Integer.MAX_VALUE;
      obstacle = "";
    }
    for (int index = written.transactions.size() - 1; index >= committed; index--) {
      written.forEach(index, (change, attempt) -> noteAttempt(change, attempt, written));
      putBack(written.transactions.get(index));
    }
    Verdict verdict = written.progress.obstacle();
    SourceTransaction<HeldPiece> stuck = gate.peek();
    // After a revocation the gate may have to gather it again.
    if (verdict != null
        && stuck != null
        && stuck.place() == written.transactions.get(committed).place()) {
      overcome(stuck, verdict, now);
    }
  }

  private void noteAttempt(PendingChange change, Submission attempt, TransactionBatch written) {
    change.attempted(attempt);
    if (attempt.maybeHalfWritten() && unfinished == null) {
      unfinished = written.span();
    }
    shared.schemaChanges().requestShadows(attempt, schemaRequestsEnded);
  }

  private void putBack(SourceTransaction<HeldPiece> transaction) {
    List<HeldPiece> kept = new ArrayList<>();
    for (HeldPiece piece : transaction.pieces()) {
      if (piece.record().isRevoked()) {
        piece.release(PendingChange::settle);
      } else {
        kept.add(piece);
      }
    }
    gate.putBack(new SourceTransaction<>(transaction.place(), transaction.name(), kept));
  }

  /** A row that it needs may still be on its way from a snapshot. */
  private void overcome(SourceTransaction<HeldPiece> stuck, Verdict verdict, Instant now) {
    if (verdict instanceof Verdict.Waiting
        && stuck.pieces().stream().anyMatch(piece -> overtaken.test(piece.membership()))) {
      // Rows of a later state are in the target, and only later transactions can make room for this
      // one.
      gate.take(stuck);
      gate.applied(stuck);
      stuck.pieces().forEach(piece -> piece.release(rows::add));
      return;
    }
    String cause;
    if (verdict instanceof Verdict.Refused refused) {
      cause = refused.cause();
    } else if (verdict instanceof Verdict.Waiting waiting
        && (parts.allowsParts() || waitTimeout.hasRunOut(oldestSince, now))) {
      cause = waiting.cause();
    } else {
      obstacle =
          verdict instanceof Verdict.Waiting waiting
              ? waiting.cause()
              : "A shadow table is being set up.";
      mostTransactions = verdict instanceof Verdict.Waiting ? 1 : mostTransactions;
      resumeAt = now.plus(WHILE_BLOCKED.after(++failures));
      return;
    }
    gate.take(stuck);
    gate.applied(stuck);
    applyInParts(stuck, cause);
  }

  private void watch(Instant now) {
    String waiting = gate.oldest();
    if (!waiting.equals(oldest)) {
      oldest = waiting;
      oldestSince = now;
    }
    if (waiting.isEmpty()) {
      stall.progress();
      return;
    }
    boolean whole = gate.peek() != null;
    stall.waiting(() -> whole ? obstacle : gate.obstacle());
    if (!whole && waitTimeout.hasRunOut(oldestSince, now)) {
      String cause = gate.obstacle();
      SourceTransaction<HeldPiece> incomplete = gate.giveUp();
      if (incomplete != null) {
        applyInParts(incomplete, cause);
      }
    }
  }

  /** Unless that is allowed, it stops the task. */
  private void applyInParts(SourceTransaction<HeldPiece> transaction, String cause) {
    String subject =
        "The source transaction %s%s cannot be committed whole. %s"
            .formatted(
                transaction.name(),
                transaction.pieces().isEmpty()
                    ? ""
                    : ", with the record at " + transaction.pieces().get(0).record() + ",",
                cause);
    if (!parts.allowsParts()) {
      stopped = true;
      throw new DataException(
          subject
              + " Repair that and restart the task, or set "
              + TransactionParts.PARTIAL_KEY
              + "=allow to apply it row by row.");
    }
    LOG.warn("{} It is applied row by row.", subject);
    shared.metrics().partialTransactions.increment();
    failures = 0;
    obstacle = "";
    transaction.pieces().forEach(piece -> piece.release(rows::add));
  }
}
