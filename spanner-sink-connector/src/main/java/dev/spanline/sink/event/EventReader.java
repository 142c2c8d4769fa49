package dev.spanline.sink.event;

import dev.spanline.common.cdc.Fields;
import dev.spanline.common.cdc.UnavailableValues;
import dev.spanline.common.sink.BadRecordException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Recognises a record's format from its fields. */
final class EventReader {
  private final RecordValues values = new RecordValues();
  private final EnvelopeEvents envelopes;

  EventReader(UnavailableValues unavailable) {
    this.envelopes = new EnvelopeEvents(unavailable, values);
  }

  /** Null for a record that changes no row. */
  @Nullable ChangeEvent read(SinkRecord record) {
    Fields event = values.open(record.value());
    if (event == null) {
      return null;
    }
    if (DatastreamEvents.isFlattened(event)) {
      return DatastreamEvents.readFlattened(event);
    }
    if (DatastreamEvents.isNative(event)) {
      return DatastreamEvents.readNative(event);
    }
    if (EnvelopeEvents.changesNoRow(event)) {
      return null;
    }
    ChangeEvent enveloped = envelopes.read(event, record);
    if (enveloped != null) {
      return enveloped;
    }
    // The Dataflow template wraps its dead letters.
    Fields deadLetter = event.child("message");
    if (deadLetter != null && DatastreamEvents.isFlattened(deadLetter)) {
      return DatastreamEvents.readFlattened(deadLetter);
    }
    throw new BadRecordException(
        "It is not a Datastream event, a Debezium envelope or a Spanline change record.",
        "Send whole events, with no transform that unwraps them, since their metadata orders them.");
  }
}
