package dev.spanline.sink.kind;

/**
 * How Debezium sent an event. It orders what the log's numbers cannot: snapshots, the changes of a
 * compressed transaction, and the events on either side of a reset or a failover.
 *
 * @param readMicros when Debezium read it, by its worker's clock; 0 if the event does not say
 * @param partition a hash of its Kafka topic and partition
 * @param offset its Kafka offset; for a dead letter that was sent again, the first one
 * @param totalOrder its number within its transaction; 0 without transaction metadata
 * @param gtid empty if the server gives none
 * @param origin a hash of its server and table
 * @param before a hash of the row before the change; 0 if the event has none
 * @param after the same, after the change
 */
public record Emission(
    long readMicros,
    int partition,
    long offset,
    long totalOrder,
    String gtid,
    int origin,
    int before,
    int after) {
  public boolean hasSameRowsAs(Emission other) {
    return before == other.before && after == other.after;
  }

  /** Whether this change found the row as the other one left it. */
  public boolean continues(Emission other) {
    return before == other.after;
  }
}
