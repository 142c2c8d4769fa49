package dev.spanline.sink.event;

import dev.spanline.common.cdc.Fields;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.sink.transaction.Membership;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.kafka.connect.sink.SinkRecord;

/** Reads which source transaction a record belongs to. For one thread. */
public final class MembershipReader {
  /** PostgreSQL's ids end in a log position, which differs between a transaction's records. */
  private static final Pattern WITH_POSITION = Pattern.compile("\\d+:\\d+");

  private final RecordValues values = new RecordValues();

  /** Throws a BadRecordException if what it says of its transaction is malformed. */
  public Membership read(SinkRecord record) {
    Fields event = values.open(record.value());
    if (event == null) {
      return Membership.NONE;
    }
    long sent = Objects.requireNonNullElseGet(record.timestamp(), System::currentTimeMillis);
    if (event.has("status") && event.has("event_count")) {
      return event.text("status").equals("END")
          ? new Membership.End(id(event), event.requiredNumber("event_count"), tables(event), sent)
          : new Membership.Begin(id(event));
    }
    if (DatastreamEvents.isFlattened(event) || DatastreamEvents.isNative(event)) {
      return new Membership.Datastream();
    }
    Fields source = event.child(Envelope.SOURCE);
    if (source == null || !event.has(Envelope.OP)) {
      return Membership.NONE;
    }
    boolean snapshot = event.text(Envelope.OP).equals(Envelope.OP_READ);
    if (source.get(SourceInfo.SPANLINE_FORMAT) != null) {
      return new Membership.Stamped(
          source.text(SourceInfo.NAME),
          source.position(SourceInfo.POSITION).commitNanos(),
          TimeUnit.MILLISECONDS.toNanos(source.number(SourceInfo.LOW_WATERMARK, -1)),
          snapshot);
    }
    Fields transaction = event.child("transaction");
    if (transaction == null) {
      return event.text(Envelope.OP).equals(Envelope.OP_MESSAGE)
          ? Membership.NONE
          : new Membership.Counted("", 0, sent, snapshot);
    }
    return new Membership.Counted(
        id(transaction), transaction.requiredNumber("total_order"), sent, snapshot);
  }

  private static String id(Fields transaction) {
    String id = transaction.requiredText("id");
    return WITH_POSITION.matcher(id).matches() ? id.substring(0, id.indexOf(':')) : id;
  }

  private static List<String> tables(Fields end) {
    return end.get("data_collections") instanceof List<?> all
        ? all.stream().map(one -> String.valueOf(Fields.get(one, "data_collection"))).toList()
        : List.of();
  }
}
