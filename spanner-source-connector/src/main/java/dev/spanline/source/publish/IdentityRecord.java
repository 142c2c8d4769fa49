package dev.spanline.source.publish;

import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record that is equal only to itself. Under exactly-once the worker keeps every record in a hash
 * map, and the inherited hash would walk the whole value and encode the offset.
 */
public final class IdentityRecord extends SourceRecord {
  /** A null value makes a tombstone, and a null offset deletes the stored one. */
  public IdentityRecord(
      Map<String, ?> partition,
      @Nullable Map<String, ?> offset,
      String topic,
      Struct key,
      @Nullable Struct value) {
    super(
        partition, offset, topic, key.schema(), key, value == null ? null : value.schema(), value);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }

  /** The worker logs records that it cannot send, and row values must stay out of logs. */
  @Override
  public String toString() {
    return "SourceRecord{topic=" + topic() + "}";
  }
}
