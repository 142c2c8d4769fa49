package dev.spanline.source.publish;

import com.google.cloud.spanner.DatabaseId;
import dev.spanline.common.Version;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.Position;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.lineage.OffsetFormat;
import dev.spanline.source.time.Nanos;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Builds change records. For the task's thread only. */
public final class ChangeRecords {
  private static final String TTL_TAG = "RowDeletionPolicy";

  private final Map<String, Object> sourcePartition;
  private final boolean tombstones;
  private final String prefix;
  private final String stream;
  private final DatabaseId database;
  private @Nullable Long watermarkMillis;
  private long lastTime = -1;
  private String lastTimeText = "";

  public ChangeRecords(SourceConfig config, String stream, int task) {
    this.sourcePartition = OffsetFormat.keyOf(task);
    this.tombstones = config.tombstones();
    this.prefix = config.topicPrefix();
    this.stream = stream;
    this.database = config.spanner().database();
  }

  /** Sets the low watermark that records carry from now on. */
  public void watermark(OptionalLong time) {
    watermarkMillis = time.isPresent() ? time.getAsLong() / Nanos.PER_MILLI : null;
  }

  public SourceRecord change(
      Map<String, ?> offset,
      TableShape shape,
      DecodedChange change,
      RecordHeader header,
      Position position,
      String partitionToken) {
    boolean ttl =
        header.system() && header.tag().equals(TTL_TAG) && change.op().equals(Envelope.OP_DELETE);
    Struct source =
        source(shape, position)
            .put(SourceInfo.SNAPSHOT, "false")
            .put(SourceInfo.SEQUENCE, header.sequence())
            .put(SourceInfo.SERVER_TRANSACTION_ID, header.transaction())
            .put(SourceInfo.NUMBER_RECORDS_IN_TRANSACTION, header.records())
            .put(SourceInfo.TRANSACTION_TAG, header.tag())
            .put(SourceInfo.SYSTEM_TRANSACTION, header.system())
            .put(SourceInfo.VALUE_CAPTURE_TYPE, header.captureType())
            .put(SourceInfo.PARTITION_TOKEN, partitionToken)
            .put(SourceInfo.MOD_NUMBER, position.mod())
            .put(SourceInfo.IS_LAST_RECORD_IN_TRANSACTION_IN_PARTITION, header.lastInPartition())
            .put(SourceInfo.NUMBER_OF_PARTITIONS_IN_TRANSACTION, header.partitions())
            .put(SourceInfo.TTL_DELETE, ttl)
            .put(SourceInfo.ROW_GONE, change.rowGone());
    change.completedAt().ifPresent(at -> source.put(SourceInfo.COMPLETED_AT, Nanos.text(at)));
    Struct value = envelope(shape, change.op(), change.before(), change.after(), source);
    return new IdentityRecord(
        sourcePartition, offset, shape.topic(), shape.keyStruct(change.keys()), value);
  }

  public boolean needsTombstone(DecodedChange change) {
    return tombstones && change.op().equals(Envelope.OP_DELETE);
  }

  public SourceRecord tombstone(Map<String, ?> offset, TableShape shape, Row keys) {
    return new IdentityRecord(sourcePartition, offset, shape.topic(), shape.keyStruct(keys), null);
  }

  public SourceRecord snapshotRow(Map<String, ?> offset, TableShape shape, Row row, long readAt) {
    Struct source =
        source(shape, Position.ofSnapshot(Instant.ofEpochSecond(0, readAt)))
            .put(SourceInfo.SNAPSHOT, "true")
            .put(SourceInfo.TTL_DELETE, false)
            .put(SourceInfo.ROW_GONE, false);
    Struct value = envelope(shape, Envelope.OP_READ, null, row, source);
    return new IdentityRecord(sourcePartition, offset, shape.topic(), shape.keyStruct(row), value);
  }

  private static Struct envelope(
      TableShape shape, String op, @Nullable Row before, @Nullable Row after, Struct source) {
    return new Struct(shape.schemas().envelope())
        .put(Envelope.BEFORE, before == null ? null : shape.rowStruct(before))
        .put(Envelope.AFTER, after == null ? null : shape.rowStruct(after))
        .put(Envelope.SOURCE, source)
        .put(Envelope.OP, op)
        .put(Envelope.TS_MS, source.get(SourceInfo.READ_AT_TIMESTAMP))
        .put(Envelope.UNCHANGED, after == null ? List.of() : shape.absentFrom(after))
        .put(Envelope.BEFORE_MISSING, before == null ? List.of() : shape.absentFrom(before));
  }

  private Struct source(TableShape shape, Position position) {
    if (position.commitNanos() != lastTime) {
      lastTime = position.commitNanos();
      lastTimeText = Nanos.text(lastTime);
    }
    return new Struct(SourceInfo.SCHEMA)
        .put(SourceInfo.VERSION, Version.CURRENT)
        .put(SourceInfo.CONNECTOR, SourceInfo.CONNECTOR_NAME)
        .put(SourceInfo.NAME, prefix)
        .put(SourceInfo.TS_MS, lastTime / Nanos.PER_MILLI)
        .put(SourceInfo.DB, database.getDatabase())
        .put(SourceInfo.PROJECT_ID, database.getInstanceId().getProject())
        .put(SourceInfo.INSTANCE_ID, database.getInstanceId().getInstance())
        .put(SourceInfo.DATABASE_ID, database.getDatabase())
        .put(SourceInfo.CHANGE_STREAM_NAME, stream)
        .put(SourceInfo.TABLE, shape.table())
        .put(SourceInfo.LOW_WATERMARK, watermarkMillis)
        .put(SourceInfo.READ_AT_TIMESTAMP, System.currentTimeMillis())
        .put(SourceInfo.SPANLINE_FORMAT, shape.format())
        .put(SourceInfo.COMMIT_TIMESTAMP, lastTimeText)
        .put(SourceInfo.POSITION, position.toString());
  }
}
