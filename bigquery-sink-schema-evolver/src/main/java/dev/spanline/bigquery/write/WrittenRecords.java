package dev.spanline.bigquery.write;

import dev.spanline.bigquery.api.Queries;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.bigquery.write.Delivery.Admission;
import dev.spanline.common.sink.HeldRecord;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.kafka.common.TopicPartition;

/**
 * Which records of one Kafka partition a table held when the partition was claimed. A record is
 * skipped only if its own fingerprint is there, never for its offset alone: the topic may have been
 * recreated, or the record may have been a dead letter.
 */
final class WrittenRecords {
  private static final String NEWEST =
      "SELECT _metadata_kafka_partition, MAX(_metadata_kafka_offset),"
          + " UNIX_MILLIS(MAX(_metadata_kafka_timestamp)) FROM %s"
          + " WHERE _metadata_kafka_topic = @topic AND _metadata_kafka_fingerprint IS NOT NULL"
          + " GROUP BY _metadata_kafka_partition";
  private static final String FINGERPRINTS =
      "SELECT _metadata_kafka_fingerprint FROM %s"
          + " WHERE _metadata_kafka_topic = @topic AND _metadata_kafka_partition = @kafka_partition"
          + " AND _metadata_kafka_offset BETWEEN @first_offset AND @last_offset"
          + " AND _metadata_kafka_fingerprint IS NOT NULL";
  private static final long OFFSETS_PER_LOOK_UP = 200_000;
  private static final long[] NONE = {};

  private final TableId table;
  private final TopicPartition partition;
  private long highestOffset = -1;
  private long latestTimestamp = Long.MIN_VALUE;
  private long lastAdmitted = -1;
  private long lookedUpTo = -1;
  private long[] fingerprints = NONE;

  private WrittenRecords(TableId table, TopicPartition partition) {
    this.table = table;
    this.partition = partition;
  }

  static Map<TopicPartition, WrittenRecords> read(
      Queries queries, TableId table, String topic, Set<TopicPartition> partitions) {
    Map<TopicPartition, WrittenRecords> all = new HashMap<>();
    partitions.forEach(partition -> all.put(partition, new WrittenRecords(table, partition)));
    queries.run(
        NEWEST.formatted(table.sql()),
        Map.of("topic", topic),
        row -> {
          WrittenRecords one = all.get(new TopicPartition(topic, Integer.parseInt(row.get(0))));
          if (one != null) {
            one.highestOffset = Long.parseLong(row.get(1));
            one.latestTimestamp =
                row.get(2).isEmpty() ? Long.MIN_VALUE : Long.parseLong(row.get(2));
          }
        });
    return all;
  }

  /** Whether the consumer went back, so that rows written since the claim may come again. */
  boolean isRewoundBy(HeldRecord record) {
    return record.offset() <= lastAdmitted;
  }

  Admission admit(HeldRow row) {
    long offset = row.source().offset();
    Long timestamp = row.source().record().timestamp();
    boolean certainlyNew =
        offset > highestOffset || (timestamp != null && timestamp > latestTimestamp);
    if (isRewoundBy(row.source()) || (!certainlyNew && offset > lookedUpTo)) {
      return Admission.UNPREPARED;
    }
    lastAdmitted = offset;
    boolean found =
        !certainlyNew && Arrays.binarySearch(fingerprints, row.encoded().fingerprint()) >= 0;
    if (offset >= lookedUpTo) {
      fingerprints = NONE;
    }
    return found ? Admission.ALREADY_WRITTEN : Admission.WRITE;
  }

  /** Blocks to fetch the fingerprints of the rows from this offset on, as many as is sensible. */
  void lookUp(Queries queries, long offset) {
    long last = Math.min(highestOffset, offset + OFFSETS_PER_LOOK_UP - 1);
    LongStream.Builder found = LongStream.builder();
    queries.run(
        FINGERPRINTS.formatted(table.sql()),
        Map.of(
            "topic",
            partition.topic(),
            "kafka_partition",
            partition.partition(),
            "first_offset",
            offset,
            "last_offset",
            last),
        row -> found.add(Long.parseLong(row.get(0))));
    fingerprints = found.build().sorted().toArray();
    lookedUpTo = last;
    // The look-up says nothing about lower offsets, so meeting one counts as a rewind.
    lastAdmitted = offset - 1;
  }
}
