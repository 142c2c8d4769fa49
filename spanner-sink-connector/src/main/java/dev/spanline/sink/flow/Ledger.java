package dev.spanline.sink.flow;

import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.sink.UnsettledOffsets;
import dev.spanline.sink.order.RowChange;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/** Accounts for every record that was taken, so that no offset passes one that is unsettled. */
final class Ledger {
  private final UnsettledOffsets unsettled = new UnsettledOffsets();
  private final Map<TopicPartition, DeferredOffsets> deferred = new HashMap<>();
  private final BiConsumer<SinkRecord, BadRecordException> deadLetters;
  private final SinkMetrics metrics;
  private long opened;

  Ledger(BiConsumer<SinkRecord, BadRecordException> deadLetters, SinkMetrics metrics) {
    this.deadLetters = deadLetters;
    this.metrics = metrics;
  }

  DeferredOffsets deferredIn(TopicPartition partition) {
    return deferred.computeIfAbsent(partition, unused -> new DeferredOffsets(partition.toString()));
  }

  PendingChange open(Ticket ticket, RowChange change, Instant now) {
    if (ticket.openChanges++ == 0) {
      unsettled.take(ticket.partition, ticket.offset());
    }
    PendingChange pending = new PendingChange(ticket, change, opened++, now);
    metrics.bufferedEvents.incrementAndGet();
    metrics.bufferedBytes.addAndGet(pending.cost.bytes());
    return pending;
  }

  void beginWaiting(PendingChange pending, Instant since) {
    pending.waitingSince = since;
    metrics.waitingEvents.incrementAndGet();
  }

  void settle(PendingChange pending) {
    Ticket ticket = pending.ticket;
    if (--ticket.openChanges == 0 && !ticket.revoked) {
      unsettled.settle(ticket.partition, ticket.offset());
    }
    metrics.bufferedEvents.decrementAndGet();
    metrics.bufferedBytes.addAndGet(-pending.cost.bytes());
    if (pending.waitingSince != null) {
      metrics.waitingEvents.decrementAndGet();
    }
  }

  /** Throws, which stops the task, if there is no dead-letter topic. */
  void reject(Ticket ticket, BadRecordException problem) {
    if (!ticket.deadLettered) {
      deadLetters.accept(ticket.record, problem);
      ticket.deadLettered = true;
    }
  }

  /** Lets go of the change, and remembers to fetch its record again. */
  void defer(PendingChange pending, Instant now) {
    Ticket ticket = pending.ticket;
    deferredIn(ticket.partition).add(ticket.offset(), ticket.reread, pending.madeMillis, now);
    countDeferred();
    settle(pending);
  }

  /** The offsets to go back to now. */
  Map<TopicPartition, Long> beginPasses(Instant now) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    deferred.forEach(
        (partition, records) ->
            records.beginPass(now).ifPresent(offset -> offsets.put(partition, offset)));
    metrics.rereads.add(offsets.size());
    countDeferred();
    return offsets;
  }

  void forget(Collection<TopicPartition> partitions) {
    unsettled.forget(partitions);
    partitions.forEach(deferred::remove);
    countDeferred();
  }

  Map<TopicPartition, OffsetAndMetadata> committable(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    Map<TopicPartition, OffsetAndMetadata> safe = new HashMap<>(unsettled.committable(consumed));
    safe.replaceAll(
        (partition, next) -> {
          long lowest = deferredIn(partition).lowest();
          return lowest < next.offset() ? new OffsetAndMetadata(lowest) : next;
        });
    return safe;
  }

  /** When the oldest deferred record was made; Long.MAX_VALUE if there is none. */
  long oldestDeferredMillis() {
    return deferred.values().stream()
        .mapToLong(DeferredOffsets::oldestMillis)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private void countDeferred() {
    metrics.deferredRecords.set(deferred.values().stream().mapToLong(DeferredOffsets::size).sum());
  }
}
