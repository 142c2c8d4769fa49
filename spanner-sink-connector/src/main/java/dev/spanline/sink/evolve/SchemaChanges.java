package dev.spanline.sink.evolve;

import static java.util.Objects.requireNonNull;

import com.google.cloud.spanner.SpannerException;
import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.spanline.common.Backoff;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.apply.BatchFailure;
import dev.spanline.sink.apply.Submission;
import dev.spanline.sink.apply.Verdict;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs schema changes on a thread of their own, since one can take minutes. Those that are asked
 * for meanwhile share the next request. Only the task's thread calls this.
 */
public final class SchemaChanges {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaChanges.class);
  private static final int MAX_QUEUED = 1000;
  private static final int MAX_RUNS = 3;

  /** How often Spanner has run a change of late, or why it refused. */
  private record Outcome(int runs, @Nullable String refusal) {}

  private final Consumer<List<SchemaChange>> target;
  private final Executor thread;
  private final Map<String, SchemaChange> queued = new LinkedHashMap<>();
  private final Set<String> underWay = new HashSet<>();
  private final Cache<List<String>, Outcome> outcomes =
      CacheBuilder.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofMinutes(1)).build();
  private long requestsEnded;
  private boolean underWayAltersTarget;
  private boolean alteredTarget;
  private CompletableFuture<Void> running = CompletableFuture.completedFuture(null);

  /** {@code target} blocks, and throws a SpannerException. */
  public SchemaChanges(Consumer<List<SchemaChange>> target, Executor thread) {
    this.target = target;
    this.thread = thread;
  }

  /** Whether its table is being changed, so that reading the schema again is of no use yet. */
  public boolean isPending(SchemaChange change) {
    return queued.containsKey(change.table()) || underWay.contains(change.table());
  }

  public boolean isBusy() {
    return !queued.isEmpty() || !underWay.isEmpty();
  }

  /** What was found to be lacking before this last rose may be there now. */
  public long requestsEnded() {
    return requestsEnded;
  }

  /** Whether the run that has just ended was for more than shadow tables. */
  public boolean alteredTarget() {
    return alteredTarget;
  }

  /**
   * The event has to be decoded again later, and may then ask again.
   *
   * @return null, or why the change cannot be made
   */
  public @Nullable BadRecordException request(SchemaChange change) {
    if (isPending(change)) {
      return null;
    }
    Outcome last = outcomes.getIfPresent(change.statements());
    if (last != null && (last.refusal() != null || last.runs() >= MAX_RUNS)) {
      if (change.forShadows()) {
        throw new ConnectException(
            "Spanner has run this, yet the connector does not see the result: %s. A database role needs SELECT, INSERT, UPDATE and DELETE on each shadow table, and USAGE on its schema."
                .formatted(String.join("; ", change.statements())));
      }
      return new BadRecordException(
          "Table %s cannot be created or altered to fit it: %s"
              .formatted(
                  change.table(),
                  Objects.requireNonNullElse(
                      last.refusal(), "its name is taken, perhaps by a shadow table.")),
          "Rename it by a mapping, or correct and run this yourself: "
              + String.join("; ", change.statements()));
    }
    if (queued.size() < MAX_QUEUED) {
      queued.put(change.table(), change);
    }
    return null;
  }

  /**
   * Asks for the shadow table that the attempt lacked, if any. A request that has ended since the
   * attempt began, at {@code requestsEndedBefore}, may have set it up already.
   */
  public void requestShadows(Submission attempt, long requestsEndedBefore) {
    if (attempt.verdict() instanceof Verdict.NeedsShadow need
        && requestsEndedBefore == requestsEnded) {
      request(
          new SchemaChange(
              need.subject(), true, need.statements(), null, attempt.change().position().kind()));
    }
  }

  /** Starts what is queued if nothing runs. Returns whether a run has ended since the last call. */
  public boolean advance() {
    if (!running.isDone()) {
      return false;
    }
    try {
      running.join();
    } catch (CompletionException e) {
      Throwables.throwIfInstanceOf(requireNonNull(e.getCause()), ConnectException.class);
      throw new ConnectException(
          "The target's schema cannot be changed: %s Grant spanner.databases.updateDdl, or turn off %s and %s."
              .formatted(
                  Throwables.getRootCause(e).getMessage(),
                  Evolution.CREATE_TABLES,
                  Evolution.ADD_COLUMNS),
          e);
    }
    boolean ended = !underWay.isEmpty();
    requestsEnded += ended ? 1 : 0;
    alteredTarget = underWayAltersTarget;
    underWay.clear();
    if (!queued.isEmpty()) {
      List<SchemaChange> batch = List.copyOf(queued.values());
      underWayAltersTarget = !batch.stream().allMatch(SchemaChange::forShadows);
      underWay.addAll(queued.keySet());
      queued.clear();
      running = CompletableFuture.runAsync(() -> run(batch), thread);
    }
    return ended;
  }

  private void run(List<SchemaChange> batch) {
    String refusal = refusalOf(batch);
    if (refusal != null && batch.size() > 1) {
      batch.forEach(change -> run(List.of(change)));
      return;
    }
    for (SchemaChange change : batch) {
      Outcome last = outcomes.getIfPresent(change.statements());
      outcomes.put(change.statements(), new Outcome(last == null ? 1 : last.runs() + 1, refusal));
    }
  }

  private @Nullable String refusalOf(List<SchemaChange> batch) {
    batch.forEach(
        change ->
            LOG.info(
                "{}: {}",
                change.forShadows() ? "Setting up shadow tables" : "Changing the target",
                String.join("; ", change.statements())));
    for (int failures = 1; !Thread.currentThread().isInterrupted(); failures++) {
      try {
        target.accept(batch);
        return null;
      } catch (SpannerException e) {
        BatchFailure failure = BatchFailure.of(e);
        if (failure == BatchFailure.FATAL) {
          throw e;
        }
        if (!failure.isRetriable()) {
          return e.getMessage();
        }
        if (failures % 10 == 0) {
          LOG.warn(
              "A change to the target's schema has failed {} times: {}", failures, e.getMessage());
        }
        LockSupport.parkNanos(Backoff.TRANSIENT.after(failures).toNanos());
      }
    }
    throw new CancellationException("The task has stopped.");
  }
}
