package dev.spanline.common.sink;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;

/** A record that is kept until it is written, in case it has to become a dead letter. */
public final class HeldRecord {
  private final SinkRecord record;
  private final TopicPartition partition;
  private final long weight;
  private boolean rejected;
  private boolean revoked;

  public HeldRecord(SinkRecord record) {
    ConsumerRecord<?, ?> undecoded = WorkerRecords.undecoded(record);
    this.record = undecoded == null ? record : withoutData(record);
    this.partition = UnsettledOffsets.partitionOf(record);
    this.weight = undecoded == null ? Weights.ofDecoded(record) : Weights.ofUndecoded(undecoded);
  }

  /** Its key and value may be gone. */
  public SinkRecord record() {
    return record;
  }

  public TopicPartition partition() {
    return partition;
  }

  public long offset() {
    return record.originalKafkaOffset();
  }

  /** An estimate of the heap that it keeps in use. */
  public long weight() {
    return weight;
  }

  /** Returns true only the first time, so that a record makes at most one dead letter. */
  public boolean reject() {
    boolean first = !rejected;
    rejected = true;
    return first;
  }

  /** Its partition has left the task, and the next owner will read it again. */
  public void revoke() {
    revoked = true;
  }

  public boolean isRevoked() {
    return revoked;
  }

  /**
   * A worker makes a dead letter from the undecoded bytes, which its own class of record passes on
   * to copies. So the decoded objects can die young, and the collector need not move them.
   */
  private static SinkRecord withoutData(SinkRecord record) {
    return record.newRecord(
        record.topic(),
        record.kafkaPartition(),
        null,
        null,
        null,
        null,
        record.timestamp(),
        record.headers());
  }
}
