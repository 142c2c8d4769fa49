package dev.spanline.source;

import dev.spanline.common.change.ColumnType;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.config.SourceMetrics;
import dev.spanline.source.lineage.Lineage;
import dev.spanline.source.lineage.OffsetFormat;
import dev.spanline.source.lineage.StoredOffsets;
import dev.spanline.source.lineage.StreamPartition;
import dev.spanline.source.lineage.Work;
import dev.spanline.source.publish.ChangeRecords;
import dev.spanline.source.publish.IdentityRecord;
import dev.spanline.source.publish.PollBatch;
import dev.spanline.source.time.Nanos;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;

/** Progress records: they carry the offset while no change does, and the low watermark. */
final class ProgressReporter {
  private static final String NAME = "name";
  private static final String TASK = "task";
  private static final String LOW_WATERMARK = "low_watermark";
  private static final String PARTITIONS = "partitions";
  private static final String SNAPSHOT_RANGES = "snapshot_ranges";
  private static final String SNAPSHOT_ROWS = "snapshot_rows";

  static final Schema KEY =
      SchemaBuilder.struct()
          .name("dev.spanline.ProgressKey")
          .field(TASK, Schema.INT32_SCHEMA)
          .build();
  static final Schema VALUE =
      SchemaBuilder.struct()
          .name("dev.spanline.Progress")
          .version(1)
          .field(NAME, Schema.STRING_SCHEMA)
          .field(TASK, Schema.INT32_SCHEMA)
          .field(LOW_WATERMARK, ColumnType.timestamp().optional().build())
          .field(PARTITIONS, Schema.INT64_SCHEMA)
          .field(SNAPSHOT_RANGES, Schema.INT64_SCHEMA)
          .field(SNAPSHOT_ROWS, Schema.INT64_SCHEMA)
          .build();

  private final SourceConfig config;
  private final ChangeRecords records;
  private final SourceMetrics metrics;
  private final int task;
  private final String topic;
  private final long intervalNanos;
  private final Set<Integer> erased = new HashSet<>();
  private OptionalLong watermark = OptionalLong.empty();
  private long dueAt = System.nanoTime();

  ProgressReporter(SourceConfig config, int task, ChangeRecords records, SourceMetrics metrics) {
    this.config = config;
    this.records = records;
    this.metrics = metrics;
    this.task = task;
    this.topic = config.progressTopic();
    this.intervalNanos = config.progressInterval().toNanos();
  }

  static boolean isProgress(SourceRecord record) {
    return VALUE.equals(record.valueSchema());
  }

  /** Announces a watermark only once it is stored, which proves that its records are in Kafka. */
  void observe(StoredOffsets stored, Lineage lineage, PollBatch out) {
    stored.watermark(task, lineage).ifPresent(time -> watermark = OptionalLong.of(time));
    records.watermark(watermark);
    metrics.watermarkMillis.set(watermark.orElse(0) / Nanos.PER_MILLI);
    for (int obsolete : task == 0 ? stored.obsoleteTasks(lineage) : List.<Integer>of()) {
      if (erased.add(obsolete)) {
        out.add(new IdentityRecord(OffsetFormat.keyOf(obsolete), null, topic, key(), value()));
      }
    }
  }

  void reportIfDue(Lineage lineage, PollBatch out) {
    boolean due = System.nanoTime() - dueAt >= 0;
    if (due) {
      dueAt = System.nanoTime() + intervalNanos;
      checkSize(lineage.offset());
    }
    if (lineage.isOffsetUrgent() || due) {
      lineage.markOffsetSent();
      measure(lineage);
      out.add(
          new IdentityRecord(OffsetFormat.keyOf(task), lineage.offset(), topic, key(), value()));
    }
  }

  /** The worker would only log that it cannot store the offset, and the task would run on. */
  private void checkSize(Map<String, Object> offset) {
    long bytes = 0;
    for (Map.Entry<String, Object> field : offset.entrySet()) {
      String text = field.getValue().toString();
      // Each quote is escaped when the worker writes the offset as JSON.
      bytes += field.getKey().length() + text.length() + text.chars().filter(c -> c == '"').count();
    }
    metrics.offsetBytes.set(bytes);
    if (bytes > config.offsetBytes()) {
      throw new ConnectException(
          "The offset of task %d takes %d bytes, above %s=%d. Raise that, together with max.message.bytes of the offsets topic and max.request.size of the producers that write to it."
              .formatted(task, bytes, SourceConfig.OFFSET_BYTES, config.offsetBytes()));
    }
  }

  private void measure(Lineage lineage) {
    long partitions = 0;
    long waiting = 0;

    for (Work work : lineage.owned()) {
      if (work instanceof StreamPartition partition) {
        partitions++;
        waiting += partition.isWaiting() ? 1 : 0;
      }
    }
    metrics.partitionsLive.set(partitions);
    metrics.partitionsWaiting.set(waiting);
    metrics.snapshotRanges.set(lineage.owned().size() - partitions);
  }

  private Struct key() {
    return new Struct(KEY).put(TASK, task);
  }

  private Struct value() {
    return new Struct(VALUE)
        .put(NAME, config.topicPrefix())
        .put(TASK, task)
        .put(LOW_WATERMARK, watermark.isPresent() ? Nanos.text(watermark.getAsLong()) : null)
        .put(PARTITIONS, metrics.partitionsLive.get())
        .put(SNAPSHOT_RANGES, metrics.snapshotRanges.get())
        .put(SNAPSHOT_ROWS, metrics.snapshotRows.sum());
  }
}
