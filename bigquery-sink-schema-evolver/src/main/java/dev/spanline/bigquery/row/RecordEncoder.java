package dev.spanline.bigquery.row;

import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.config.Origin;
import dev.spanline.common.TaskMetrics;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.sink.BadRecordException;
import java.time.DateTimeException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Recognises each record's format and encodes it for every table that it goes to. */
public final class RecordEncoder {
  public static final int MAX_TABLES = 10_000;
  private static final int MAX_CACHED_KINDS = 4096;

  /** All that the formats of a record depend on. */
  private record Kind(
      Origin origin, @Nullable Dialect dialect, @Nullable Schema schema, List<String> recordKey) {}

  private record Route(Kind kind, List<RowFormat> formats) {}

  /** Hashing a schema walks all of it, whereas comparing one with itself costs nothing. */
  private final Map<Origin, Route> latest = new HashMap<>();

  private final Map<Kind, List<RowFormat>> known = new HashMap<>();
  private final FieldReader sourceBlock = new FieldReader(Envelope.SOURCE);
  private final FieldReader operation = new FieldReader(Envelope.OP);
  private final FieldReader table = new FieldReader(SourceInfo.TABLE);
  private final FieldReader spanlineFormat = new FieldReader(SourceInfo.SPANLINE_FORMAT);
  private final Dialect spanline = new SpanlineDialect();
  private final DebeziumDialect debezium = new DebeziumDialect();
  private final RowBuffer buffer = new RowBuffer();
  private final RowFormats formats;
  private final LongAdder tombstones;
  private final LongAdder superseded;

  public RecordEncoder(BigQuerySinkConfig config, TaskMetrics metrics) {
    this.formats = new RowFormats(config, metrics);
    this.tombstones =
        metrics.counter("tombstones-total", "Records without a value, which make no row.");
    this.superseded =
        metrics.counter(
            "superseded-updates-total",
            "Partial updates kept out of current state because their row has since been deleted.");
  }

  /**
   * Hands over the record's rows. A table that refuses the record does not keep it from another.
   *
   * @throws BadRecordException if any of the rows cannot be made
   */
  public void encode(SinkRecord record, Consumer<EncodedRow> rows) {
    if (record.value() == null) {
      tombstones.increment();
      return;
    }
    Object source = sourceBlock.get(record.value());
    Dialect dialect = source == null ? null : dialect(record.value(), source);
    if (source == null || dialect == null) {
      UnreadAvro.refuse(record.value());
      Origin origin = Origin.ofTopic(record.topic());
      encode(Change.plain(record), formats(record, origin, null), rows);
    } else {
      List<RowFormat> targets = formats(record, dialect.origin(record, source), dialect);
      encode(dialect.read(record, source), targets, rows);
    }
  }

  /** Frees what it keeps for other tables and partitions. No row for such a table may be left. */
  public void forgetAllBut(Set<Destination> tables, Set<TopicPartition> partitions) {
    if (formats.forgetAllBut(tables)) {
      known.clear();
      latest.clear();
    }
    debezium.forgetAllBut(partitions);
  }

  /** For the entries of column lists that have matched nothing in the records so far. */
  public void warnOfUnmatchedEntries() {
    formats.entries().warn();
  }

  private void encode(Change change, List<RowFormat> targets, Consumer<EncodedRow> rows) {
    BadRecordException problem = null;
    for (RowFormat format : targets) {
      try {
        EncodedRow row = encode(change, format);
        if (row == null) {
          superseded.increment();
        } else {
          rows.accept(row);
        }
      } catch (BadRecordException e) {
        buffer.clear();
        problem = e;
      }
    }
    if (problem != null) {
      throw problem;
    }
  }

  private @Nullable EncodedRow encode(Change change, RowFormat format) {
    try {
      return format.encode(change, buffer);
    } catch (ArithmeticException | ClassCastException | DateTimeException e) {
      // The exception stays out of the message, since it may quote a value.
      throw new BadRecordException(
          "Its key, timestamp or source block holds a value that is malformed or out of range.",
          "Check its producer, its converter and the transforms that it went through.");
    }
  }

  /** Null unless the value is an envelope around the rows of a named table. */
  private @Nullable Dialect dialect(Object value, Object source) {
    boolean envelope =
        operation.get(value) instanceof String
            && table.get(source) instanceof String
            && (value instanceof Struct struct
                ? imageSchema(struct.schema()) != null
                : Fields.get(source, SourceInfo.CONNECTOR) != null);
    if (!envelope) {
      return null;
    }
    return spanlineFormat.get(source) == null ? debezium : spanline;
  }

  private static @Nullable Schema imageSchema(@Nullable Schema envelope) {
    Field after =
        envelope != null && envelope.type() == Schema.Type.STRUCT
            ? envelope.field(Envelope.AFTER)
            : null;
    return after != null && after.schema().type() == Schema.Type.STRUCT ? after.schema() : null;
  }

  private List<RowFormat> formats(SinkRecord record, Origin origin, @Nullable Dialect dialect) {
    Schema schema =
        record.value() instanceof Struct struct ? struct.schema() : record.valueSchema();
    List<String> recordKey = debezium.equals(dialect) ? debezium.keyFields(record) : List.of();
    Kind kind = new Kind(origin, dialect, schema, recordKey);
    Route route = latest.get(origin);
    if (route == null || !route.kind().equals(kind)) {
      if (known.size() >= MAX_CACHED_KINDS) {
        known.clear();
        latest.clear();
      }
      route = new Route(kind, known.computeIfAbsent(kind, unused -> build(kind, record)));
      latest.put(origin, route);
    }
    return route.formats();
  }

  private List<RowFormat> build(Kind kind, SinkRecord record) {
    Dialect dialect = kind.dialect();
    return dialect == null
        ? formats.forTopic(kind.origin(), kind.schema())
        : formats.forChanges(
            dialect, kind.origin(), dialect.keyFields(record), imageSchema(kind.schema()));
  }
}
