package dev.spanline.sink.flow;

import dev.spanline.common.sink.HeldRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/** A record whose changes are not all settled. */
final class Ticket {
  /** Kept for its dead letter; its key and value may be gone. */
  final SinkRecord record;

  /** An estimate of the heap that the record keeps in use. */
  final long weight;

  final TopicPartition partition;

  /** Whether it was deferred and has been fetched again. */
  final boolean reread;

  int openChanges;
  boolean deadLettered;

  /** Set when its partition went to another task while it was being written. */
  boolean revoked;

  Ticket(SinkRecord record, boolean reread) {
    HeldRecord held = new HeldRecord(record);
    this.record = held.record();
    this.weight = held.weight();
    this.partition = held.partition();
    this.reread = reread;
  }

  long offset() {
    return record.originalKafkaOffset();
  }
}
