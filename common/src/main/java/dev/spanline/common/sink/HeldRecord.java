package dev.spanline.common.sink;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record that is kept until all its rows are written, in case it has to become a dead letter.
 * While any row holds it, no commit passes its offset.
 */
public final class HeldRecord {
  /** Its neighbours in the list of {@link UnsettledOffsets}, which alone uses these two fields. */
  @Nullable HeldRecord previous;

  @Nullable HeldRecord next;

  private final UnsettledOffsets unsettled;
  private final SinkRecord record;
  private final TopicPartition partition;
  private final long weight;
  private long sinceMillis = Long.MAX_VALUE;
  private int holders;
  private boolean deadLettered;
  private boolean revoked;

  public HeldRecord(SinkRecord record, UnsettledOffsets unsettled) {
    ConsumerRecord<?, ?> undecoded = WorkerRecords.undecoded(record);
    this.unsettled = unsettled;
    this.record = undecoded == null ? record : withoutData(record);
    this.partition = UnsettledOffsets.partitionOf(record);
    this.weight = undecoded == null ? Weights.ofDecoded(record) : Weights.ofUndecoded(undecoded);
  }

  /** Call this once for each of its rows, with the epoch time from which that row's lag counts. */
  public void hold(long millis) {
    sinceMillis = Math.min(sinceMillis, millis);
    if (holders++ == 0) {
      unsettled.add(this);
    }
  }

  /** Call this once for each hold, when the row is written, dead-lettered or dropped. */
  public void release() {
    if (--holders == 0) {
      unsettled.remove(this);
    }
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

  public long sinceMillis() {
    return sinceMillis;
  }

  /** Whether its partition has left the task, so that the next owner will read it again. */
  public boolean isRevoked() {
    return revoked;
  }

  void revoke() {
    revoked = true;
  }

  /** Returns true only the first time, so that a record makes at most one dead letter. */
  boolean markDeadLettered() {
    boolean first = !deadLettered;
    deadLettered = true;
    return first;
  }

  /** Its place in Kafka, for messages. */
  @Override
  public String toString() {
    return "offset " + offset() + " of " + partition;
  }

  /**
   * A worker makes a dead letter from the undecoded bytes, which its own class of record passes on
   * to copies. So the decoded key and value, which are often far larger, need not be kept.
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
