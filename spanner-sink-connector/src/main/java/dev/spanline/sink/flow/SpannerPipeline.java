package dev.spanline.sink.flow;

import com.google.cloud.spanner.SpannerException;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.apply.Target;
import dev.spanline.sink.catalog.CatalogCache;
import dev.spanline.sink.order.RowChange;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/**
 * What a task does with its polls. The worker calls {@code put} after every poll, empty or not, and
 * that is the only clock: the pipeline asks for short polls while it has work.
 */
public final class SpannerPipeline {
  private static final Duration LONGEST_BLOCK = Duration.ofSeconds(3);
  private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);
  private static final long WRITING_POLL_MILLIS = 5;
  private static final long WAITING_POLL_MILLIS = 100;

  /** What a pipeline works with. {@code writer} runs one batch at a time. */
  public record Parts(
      Function<SinkRecord, List<RowChange>> decoder,
      CatalogCache catalog,
      Target target,
      String address,
      Executor writer,
      BiConsumer<SinkRecord, BadRecordException> deadLetters,
      Limits limits,
      SinkMetrics metrics,
      InstantSource clock) {}

  private final SinkTaskContext context;
  private final Parts parts;
  private final Ledger ledger;
  private final WaitTimeout waitTimeout;
  private final Intake intake;
  private final Dispatcher dispatcher;
  private final Retries schemaRetries;
  private final Set<TopicPartition> paused = new HashSet<>();
  private boolean commitOwed;
  private Instant nextCommit = Instant.MIN;

  public SpannerPipeline(SinkTaskContext context, Parts parts) {
    this.context = context;
    this.parts = parts;
    this.ledger = new Ledger(parts.deadLetters(), parts.metrics());
    this.waitTimeout = new WaitTimeout(parts.limits().waitTimeout());
    this.intake = new Intake(parts.decoder(), parts.catalog(), ledger, waitTimeout);
    this.dispatcher = new Dispatcher(parts, ledger, waitTimeout);
    this.schemaRetries = new Retries(parts);
  }

  /** Takes all the records, or none and throws a RetriableException. */
  public void put(Collection<SinkRecord> records) {
    PendingChange next = dispatcher.ready().first();
    if (next != null && !next.ticket.reread) {
      waitTimeout.observe(next.ticket.record, parts.clock().instant());
    }
    if (!records.isEmpty() || dispatcher.isWriting() || dispatcher.hasWaiting()) {
      commitOwed = true;
      take(records);
    }
    dispatcher.advance();
    throttle();
    measureLag();
    steerWorker(parts.clock().instant());
  }

  /** The answer for {@code preCommit}. */
  public Map<TopicPartition, OffsetAndMetadata> committable(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    Map<TopicPartition, OffsetAndMetadata> offsets = ledger.committable(consumed);
    offsets.keySet().retainAll(context.assignment());
    return offsets;
  }

  /** Drops what is held of these partitions; their next owner reads it again. */
  public void revoke(Collection<TopicPartition> partitions) {
    dispatcher.revoke(partitions);
    ledger.forget(partitions);
    measureLag();
  }

  private void take(Collection<SinkRecord> records) {
    if (!records.isEmpty()) {
      // Reading the schema can block, and the records' own times are not known until it is read.
      parts.metrics().oldestMillis.accumulateAndGet(parts.clock().millis(), Math::min);
    }
    try {
      parts.catalog().beginPoll();
      dispatcher.advance();
      intake.take(records, dispatcher.ready(), parts.clock().instant());
      schemaRetries.succeeded();
    } catch (SpannerException e) {
      waitTimeout.renew(parts.clock().instant());
      context.timeout(schemaRetries.after(e).toMillis());
      throw new RetriableException("The target's schema cannot be read yet: " + e.getErrorCode());
    }
  }

  /**
   * Blocks briefly for room; a longer wait pauses the partitions, so the consumer keeps polling.
   */
  private void throttle() {
    Instant limit = parts.clock().instant().plus(LONGEST_BLOCK);
    boolean moving = true;
    while (moving && dispatcher.isFull()) {
      Duration left = Duration.between(parts.clock().instant(), limit);
      moving = !left.isNegative() && dispatcher.awaitProgress(left);
    }
    if (!moving) {
      Set<TopicPartition> assignment = context.assignment();
      context.pause(assignment.toArray(TopicPartition[]::new));
      paused.addAll(assignment);
    } else if (!paused.isEmpty()) {
      resume();
    }
  }

  /** A partition that is away in a rebalance comes back paused, so it is resumed only then. */
  private void resume() {
    TopicPartition[] owned =
        context.assignment().stream().filter(paused::remove).toArray(TopicPartition[]::new);
    if (owned.length > 0) {
      context.resume(owned);
    }
  }

  private void measureLag() {
    parts
        .metrics()
        .oldestMillis
        .set(Math.min(dispatcher.oldestMillis(), ledger.oldestDeferredMillis()));
  }

  private void steerWorker(Instant now) {
    Map<TopicPartition, Long> passes = ledger.beginPasses(now);
    if (!passes.isEmpty()) {
      context.offset(passes);
    }
    // Lag then shows a drained task at once, not after the worker's flush interval.
    if (commitOwed && !dispatcher.isWriting() && !now.isBefore(nextCommit)) {
      commitOwed = false;
      nextCommit = now.plus(COMMIT_INTERVAL);
      context.requestCommit();
    }
    context.timeout(dispatcher.isBusy() ? WRITING_POLL_MILLIS : WAITING_POLL_MILLIS);
  }
}
