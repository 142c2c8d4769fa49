package dev.spanline.sink.flow;

import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.sink.UnsettledOffsets;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.sink.catalog.LiveCatalog;
import dev.spanline.sink.order.RowChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Turns the records of a poll into pending changes: all of them, or none if Spanner fails. */
final class Intake {
  private record Decoded(
      Ticket ticket, List<RowChange> changes, @Nullable BadRecordException problem) {}

  private final Function<SinkRecord, List<RowChange>> decoder;
  private final LiveCatalog catalog;
  private final Ledger ledger;
  private final WaitTimeout waitTimeout;

  Intake(
      Function<SinkRecord, List<RowChange>> decoder,
      LiveCatalog catalog,
      Ledger ledger,
      WaitTimeout waitTimeout) {
    this.decoder = decoder;
    this.catalog = catalog;
    this.ledger = ledger;
    this.waitTimeout = waitTimeout;
  }

  void take(Collection<SinkRecord> records, PendingQueue queue, Instant now) {
    List<Decoded> decoded = new ArrayList<>(records.size());
    for (SinkRecord record : records) {
      DeferredOffsets deferred = ledger.deferredIn(UnsettledOffsets.partitionOf(record));
      boolean repeat = deferred.isRepeat(record.originalKafkaOffset());
      Ticket ticket = new Ticket(record, repeat);
      if (!repeat) {
        waitTimeout.observe(record, now);
      }
      boolean wanted = !repeat || deferred.wants(ticket.offset());
      decoded.add(wanted ? decode(record, ticket) : new Decoded(ticket, List.of(), null));
    }
    for (Decoded one : decoded) {
      Ticket ticket = one.ticket();
      if (one.problem() != null) {
        ledger.reject(ticket, one.problem());
      }
      one.changes().forEach(change -> queue.add(ledger.open(ticket, change, now)));
      ledger.deferredIn(ticket.partition).passed(ticket.offset(), now);
    }
  }

  /** A record is bad only under a schema that was read after it arrived. */
  private Decoded decode(SinkRecord record, Ticket ticket) {
    Catalog used = catalog.current();
    try {
      return new Decoded(ticket, decoder.apply(record), null);
    } catch (BadRecordException e) {
      return catalog.refreshed() == used
          ? new Decoded(ticket, List.of(), e)
          : decode(record, ticket);
    }
  }
}
