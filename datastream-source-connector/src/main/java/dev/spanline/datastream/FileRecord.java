package dev.spanline.datastream;

import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A record that knows its file. The worker gives the same object back once Kafka has it. */
final class FileRecord extends SourceRecord {
  private final Delivery delivery;

  FileRecord(
      Map<String, ?> partition, Map<String, ?> offset, FileReading.Text text, Delivery delivery) {
    super(
        partition,
        offset,
        text.topic(),
        Schema.OPTIONAL_STRING_SCHEMA,
        text.key(),
        Schema.OPTIONAL_STRING_SCHEMA,
        text.value());
    this.delivery = delivery;
  }

  Delivery delivery() {
    return delivery;
  }

  /** An exactly-once worker keeps records in a map, where two equal events would count as one. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}
