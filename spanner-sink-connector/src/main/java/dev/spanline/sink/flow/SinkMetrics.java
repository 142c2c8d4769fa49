package dev.spanline.sink.flow;

import dev.spanline.common.TaskMetrics;
import dev.spanline.sink.order.Effect;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The metrics of one task. */
public final class SinkMetrics {
  final LongAdder retries;
  final LongAdder rereads;
  final LongAdder partialTransactions;
  final AtomicLong bufferedEvents = new AtomicLong();
  final AtomicLong bufferedBytes = new AtomicLong();
  final AtomicLong gatedEvents = new AtomicLong();
  final AtomicLong gatedBytes = new AtomicLong();
  final AtomicLong waitingEvents;
  final AtomicLong deferredRecords;
  private final LongAdder applied;
  private final LongAdder stale;
  private final LongAdder overruled;
  private final LongAdder tied;
  private final LongAdder late;
  private final LongAdder transactions;
  private final LongAdder schemaChanges;

  public SinkMetrics(TaskMetrics task) {
    applied = task.counter("rows-written-total", "Events that were applied.");
    stale = task.counter("stale-events-total", "Events skipped as repeated or superseded.");
    overruled =
        task.counter(
            "overruled-events-total", "Stale events that the source's clock calls the newer.");
    tied = task.counter("tied-events-total", "Events skipped because another has their position.");
    late = task.counter("late-events-total", "Events merged after a newer partial event.");
    transactions = task.counter("transactions-total", "Commits, in either database.");
    schemaChanges = task.counter("schema-changes-total", "Changes seen in the target's schema.");
    retries =
        task.counter(
            "retries-total", "Attempts that were aborted or failed with a transient error.");
    rereads = task.counter("rereads-total", "Times that deferred records were fetched again.");
    partialTransactions =
        task.counter(
            "partial-transactions-total", "Source transactions that were applied row by row.");
    task.gauge(
        "buffered-events",
        "Events in memory, waiting ones included.",
        () -> bufferedEvents.get() + gatedEvents.get());
    task.gauge(
        "buffered-bytes",
        "The estimated size of the events in memory.",
        () -> bufferedBytes.get() + gatedBytes.get());
    waitingEvents = task.gauge("waiting-events", "Events in memory that wait for another.");
    deferredRecords = task.gauge("deferred-records", "Waiting records that were left in Kafka.");
  }

  public void countTransaction() {
    transactions.increment();
  }

  public void countSchemaChange() {
    schemaChanges.increment();
  }

  void count(Effect effect) {
    if (effect.changesRow()) {
      applied.increment();
    }
    switch (effect) {
      case STALE -> stale.increment();
      case OVERRULED -> {
        stale.increment();
        overruled.increment();
      }
      case TIED -> tied.increment();
      case LATE -> late.increment();
      case APPLIED -> {}
    }
  }
}
