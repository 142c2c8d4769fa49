package dev.spanline.bigquery.write;

import dev.spanline.bigquery.api.BigQuery;
import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.row.EncodedRow;
import dev.spanline.bigquery.row.RecordEncoder;
import dev.spanline.bigquery.row.TooManyTablesException;
import dev.spanline.common.TaskMetrics;
import dev.spanline.common.config.TaskConfigs;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.sink.DeadLetters;
import dev.spanline.common.sink.HeldRecord;
import dev.spanline.common.sink.UnsettledOffsets;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * A running task. All of its state belongs to the task's thread, which advances the lanes whenever
 * Connect calls; while rows are outstanding, it asks Connect to call again soon.
 */
public final class BigQueryPipeline implements AutoCloseable {
  private static final Duration REST_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration LONGEST_PUT = Duration.ofSeconds(1);

  /** Within the five seconds that a worker gives a task to stop. */
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(3);

  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);
  private static final Duration WORKING_POLL = Duration.ofMillis(10);
  private static final Duration STALLED_POLL = Duration.ofMillis(100);

  private final Lanes lanes;
  private final SinkTaskContext context;
  private final boolean exactlyOnce;
  private final TaskMetrics metrics;
  private final RecordEncoder encoder;
  private final Backpressure backpressure;
  private final TopicRecreationCheck topics;
  private final WriteMetrics gauges;
  private final DeadLetters deadLetters;
  private final Services services;
  private @Nullable ConnectException failure;
  private long lastSweep;

  /** What the last commit was asked and answered, unless a poll has come since. */
  private @Nullable Commit lastCommit;

  private record Commit(
      Map<TopicPartition, OffsetAndMetadata> consumed,
      Map<TopicPartition, OffsetAndMetadata> answer) {}

  /** False after an unforeseen error, when rows may have been on their way between two lists. */
  private boolean accountsForAllRows = true;

  /** The clock counts nanoseconds. */
  public BigQueryPipeline(
      Map<String, String> settings, SinkTaskContext context, LongSupplier clock) {
    BigQuerySinkConfig config = new BigQuerySinkConfig(settings);
    BigQuery bigQuery = BigQuery.open(config, REST_TIMEOUT);
    String connector = TaskConfigs.connectorName(settings);
    int task = TaskConfigs.taskNumber(settings);
    this.context = context;
    this.exactlyOnce = config.exactlyOnce();
    this.metrics = new TaskMetrics("bigquery-sink", connector, task);
    this.encoder = new RecordEncoder(config, metrics);
    this.backpressure = new Backpressure(context, config.bufferBytes());
    this.topics = new TopicRecreationCheck(context::offset);
    this.gauges = new WriteMetrics(metrics);
    this.deadLetters = new DeadLetters(context, settings, metrics);
    this.services =
        new Services(
            bigQuery,
            new TableKeeper(bigQuery, config, metrics),
            new Background("spanline-bigquery-" + connector + "-" + task),
            new Rejections(deadLetters),
            context::assignment,
            clock,
            config.appendTimeout(),
            config.retryTimeout(),
            metrics.counter("rows-written-total", "Rows that BigQuery acknowledged."),
            metrics.counter(
                "rows-skipped-total", "Rows that exactly-once delivery found already written."),
            metrics.counter("retries-total", "Failed calls to BigQuery that were tried again."));
    this.lanes = new Lanes(services, exactlyOnce);
    this.lastSweep = clock.getAsLong();
  }

  public void put(Collection<SinkRecord> records) {
    lastCommit = null;
    guarded(
        () -> {
          topics.beginPoll(System.nanoTime(), records.isEmpty());
          long now = services.clock().getAsLong();
          long takenAt = System.currentTimeMillis();
          records.forEach(record -> take(record, now, takenAt));
          encoder.warnOfUnmatchedEntries();
          sweepIfDue(now);
          advanceWhile(() -> backpressure.isOverBudget(lanes.all()) && isWorking(), LONGEST_PUT);
          services.rejections().report();
          deadLetters.confirm();
        });
    if (failure != null) {
      throw failure;
    }
    backpressure.adjust(lanes.all());
    gauges.update(lanes.all(), backpressure.pausedPartitions());
    askToBeCalled();
  }

  /** Waits for nothing, since Connect polls for no table while it commits. */
  public Map<TopicPartition, OffsetAndMetadata> committable(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    // An exception from here would only make Connect rewind; the next put stops the task.
    guarded(() -> lanes.all().forEach(Lane::advance));
    lastCommit = null;
    if (!accountsForAllRows || !deadLetters.allowCommit()) {
      return Map.of();
    }
    context.timeout(WORKING_POLL.toMillis());
    lastCommit = new Commit(consumed, new HashMap<>(settled(consumed)));
    return lastCommit.answer();
  }

  private Map<TopicPartition, OffsetAndMetadata> settled(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    UnsettledOffsets unsettled = new UnsettledOffsets();
    held().filter(r -> !r.isRevoked()).forEach(r -> unsettled.take(r.partition(), r.offset()));
    topics.addTo(unsettled);
    return unsettled.committable(consumed);
  }

  public void revoke(Collection<TopicPartition> partitions) {
    Set<TopicPartition> revoked = Set.copyOf(partitions);
    completeLastCommit(revoked);
    held().filter(record -> revoked.contains(record.partition())).forEach(HeldRecord::revoke);
    lanes.all().forEach(Lane::dropRevoked);
    backpressure.resume(revoked);
    topics.forget(revoked);
  }

  /**
   * Lets what is in flight finish, so that a clean stop or rebalance repeats nothing. Connect does
   * not say that a commit is a partition's last, but it then closes the partition before it reads
   * the answer, which can therefore still be raised. A worker that read it sooner would only repeat
   * these rows.
   */
  private void completeLastCommit(Set<TopicPartition> leaving) {
    Commit commit = lastCommit;
    lastCommit = null;
    if (commit != null) {
      Predicate<Lane> due =
          lane -> lane.isWorking() && !Collections.disjoint(leaving, lane.partitions());
      guarded(() -> advanceWhile(() -> lanes.all().stream().anyMatch(due), LONGEST_CLOSE));
      if (accountsForAllRows) {
        commit.answer().putAll(settled(commit.consumed()));
      }
    }
  }

  @Override
  public void close() {
    lanes.all().forEach(Lane::close);
    services.background().close();
    services.bigQuery().close();
    metrics.close();
  }

  /** Does nothing once the task has failed, and keeps the first failure. */
  private void guarded(Runnable work) {
    if (failure != null) {
      return;
    }
    try {
      work.run();
    } catch (ConnectException e) {
      failure = e;
    } catch (RuntimeException | Error e) {
      accountsForAllRows = false;
      failure = new ConnectException("The BigQuery sink met an unforeseen error.", e);
    }
  }

  private void take(SinkRecord record, long now, long takenAt) {
    HeldRecord held = new HeldRecord(record);
    if (exactlyOnce && !topics.admits(held.partition(), record)) {
      return;
    }
    try {
      encode(record, row -> lanes.add(new HeldRow(held, row, takenAt), now));
    } catch (BadRecordException e) {
      services.rejections().add(held, e);
      services.rejections().report();
    }
  }

  private void encode(SinkRecord record, Consumer<EncodedRow> rows) {
    try {
      encoder.encode(record, rows);
    } catch (TooManyTablesException e) {
      lanes.makeRoom();
      encoder.forgetAllBut(lanes.destinations(), context.assignment());
      encoder.encode(record, rows);
    }
  }

  private void sweepIfDue(long now) {
    if (now - lastSweep > SWEEP_INTERVAL.toNanos()) {
      lastSweep = now;
      lanes.closeLongIdle(now);
      encoder.forgetAllBut(lanes.destinations(), context.assignment());
    }
  }

  /** Advances every lane at least once. */
  private void advanceWhile(BooleanSupplier condition, Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    while (true) {
      services.background().forgetNews();
      lanes.all().forEach(Lane::advance);
      long left = deadline - System.nanoTime();
      if (left <= 0 || !condition.getAsBoolean()) {
        return;
      }
      services.background().await(Math.min(left, STALLED_POLL.toNanos()));
    }
  }

  private void askToBeCalled() {
    if (isWorking()) {
      context.timeout(WORKING_POLL.toMillis());
    } else if (Backpressure.weight(lanes.all()) > 0) {
      context.timeout(STALLED_POLL.toMillis());
    }
  }

  private boolean isWorking() {
    return lanes.all().stream().anyMatch(Lane::isWorking);
  }

  private Stream<HeldRecord> held() {
    return Stream.concat(
        lanes.all().stream().flatMap(Lane::rows).map(HeldRow::source),
        services.rejections().records());
  }
}
