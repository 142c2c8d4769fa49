package dev.spanline.sandbox.baseline;

import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.SourceInfo;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.json.JSONObject;

/** Change records as rows for Google's client, with the columns of Spanline's changelog. */
final class ChangelogRows {
  private static final String SPANNER = "_metadata_spanner_";

  private ChangelogRows() {}

  static JSONObject of(SinkRecord record) {
    Struct value = (Struct) record.value();
    Struct after = value.getStruct(Envelope.AFTER);
    Struct source = value.getStruct(Envelope.SOURCE);
    JSONObject row = new JSONObject();
    for (Field field : after.schema().fields()) {
      row.put(field.name(), cell(field, after.get(field)));
    }
    String op = value.getString(Envelope.OP);
    return row.put(SPANNER + "mod_type", op.equals(Envelope.OP_UPDATE) ? "UPDATE" : "INSERT")
        .put(SPANNER + "table_name", source.get(SourceInfo.TABLE))
        .put(SPANNER + "commit_timestamp", micros(source.getString(SourceInfo.COMMIT_TIMESTAMP)))
        .put(SPANNER + "server_transaction_id", source.get(SourceInfo.SERVER_TRANSACTION_ID))
        .put(SPANNER + "record_sequence", source.get(SourceInfo.SEQUENCE))
        .put(
            SPANNER + "is_last_record_in_transaction_in_partition",
            source.get(SourceInfo.IS_LAST_RECORD_IN_TRANSACTION_IN_PARTITION))
        .put(
            SPANNER + "number_of_records_in_transaction",
            source.get(SourceInfo.NUMBER_RECORDS_IN_TRANSACTION))
        .put(
            SPANNER + "number_of_partitions_in_transaction",
            source.get(SourceInfo.NUMBER_OF_PARTITIONS_IN_TRANSACTION))
        .put("_metadata_position", source.get(SourceInfo.POSITION))
        .put("_metadata_snapshot", op.equals(Envelope.OP_READ))
        .put("_metadata_kafka_topic", record.topic())
        .put("_metadata_kafka_partition", record.kafkaPartition())
        .put("_metadata_kafka_offset", record.kafkaOffset())
        .put("_metadata_kafka_timestamp", record.timestamp() * 1_000);
  }

  /** Times go as numbers, which the writer takes much faster than text. */
  @SuppressWarnings("JavaUtilDate") // Connect's own type for dates.
  private static Object cell(Field field, Object value) {
    if (value instanceof Date day) {
      return (int) (day.getTime() / Duration.ofDays(1).toMillis());
    }
    boolean time = ColumnType.ZONED_TIMESTAMP.equals(field.schema().name());
    return time ? micros((String) value) : value;
  }

  private static long micros(String timestamp) {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse(timestamp));
  }
}
