package dev.spanline.sandbox.baseline;

import static java.util.Objects.requireNonNull;

import dev.spanline.common.Version;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.Position;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.change.TableSchemas;
import dev.spanline.sandbox.workload.Column;
import dev.spanline.sandbox.workload.Workload;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** A workload as the records that Spanline's source would publish, made as cheaply as can be. */
final class ChangeRecords {
  private static final Map<String, String> PARTITION = Map.of("task", "0");

  private final Workload workload;
  private final Map<String, Table> tables = new HashMap<>();
  private final List<Column> columns;

  private record Table(String topic, TableSchemas schemas, Struct source) {}

  ChangeRecords(Workload workload, String prefix) {
    this.workload = workload;
    List<TableSchemas.CapturedColumn> declared = new ArrayList<>();
    declared.add(new TableSchemas.CapturedColumn(Workload.ID, ColumnType.parse("INT64"), 1));
    declared.add(new TableSchemas.CapturedColumn(Workload.VERSION, ColumnType.parse("INT64"), 0));
    columns = workload.columns().stream().map(ChangeRecords::withConnectValues).toList();
    columns.forEach(
        c ->
            declared.add(
                new TableSchemas.CapturedColumn(c.name(), ColumnType.parse(c.kind().name()), 0)));
    for (String table : workload.tables()) {
      String topic = prefix + "." + table;
      tables.put(table, new Table(topic, TableSchemas.of(topic, declared), source(prefix, table)));
    }
  }

  List<SourceRecord> between(long from, long until) {
    Map<String, Long> offset = Map.of("emitted", until);
    List<SourceRecord> records = new ArrayList<>((int) (until - from));
    for (long change = from; change < until; change++) {
      records.add(record(change, offset));
    }
    return records;
  }

  private SourceRecord record(long change, Map<String, Long> offset) {
    long id = workload.id(change);
    long version = workload.version(change);
    Table table = requireNonNull(tables.get(workload.tableOf(id)));
    TableSchemas schemas = table.schemas();
    List<Field> fields = schemas.row().fields();
    Struct row = new Struct(schemas.row()).put(fields.get(0), id).put(fields.get(1), version);
    for (int place = 0; place < columns.size(); place++) {
      row.put(fields.get(place + 2), columns.get(place).valueIn(id));
    }
    Struct value =
        new Struct(schemas.envelope())
            .put(Envelope.AFTER, row)
            .put(Envelope.SOURCE, table.source())
            .put(Envelope.OP, version == 0 ? Envelope.OP_CREATE : Envelope.OP_UPDATE)
            .put(Envelope.TS_MS, System.currentTimeMillis())
            .put(Envelope.UNCHANGED, List.of())
            .put(Envelope.BEFORE_MISSING, List.of());
    Struct key = new Struct(schemas.key()).put(Workload.ID, id);
    return new SourceRecord(
        PARTITION, offset, table.topic(), null, schemas.key(), key, schemas.envelope(), value);
  }

  /** One block serves all of a table's records; its values have the length of real ones. */
  private static Struct source(String prefix, String table) {
    Instant commit = Instant.now();
    return new Struct(SourceInfo.SCHEMA)
        .put(SourceInfo.VERSION, Version.CURRENT)
        .put(SourceInfo.CONNECTOR, SourceInfo.CONNECTOR_NAME)
        .put(SourceInfo.NAME, prefix)
        .put(SourceInfo.TS_MS, commit.toEpochMilli())
        .put(SourceInfo.SNAPSHOT, "false")
        .put(SourceInfo.DB, "db1")
        .put(SourceInfo.SEQUENCE, "00000000")
        .put(SourceInfo.PROJECT_ID, "scripted")
        .put(SourceInfo.INSTANCE_ID, "scripted")
        .put(SourceInfo.DATABASE_ID, "db1")
        .put(SourceInfo.CHANGE_STREAM_NAME, "changes")
        .put(SourceInfo.TABLE, table)
        .put(SourceInfo.SERVER_TRANSACTION_ID, "t".repeat(24))
        .put(SourceInfo.READ_AT_TIMESTAMP, commit.toEpochMilli())
        .put(SourceInfo.NUMBER_RECORDS_IN_TRANSACTION, 1L)
        .put(SourceInfo.TRANSACTION_TAG, "")
        .put(SourceInfo.SYSTEM_TRANSACTION, false)
        .put(SourceInfo.VALUE_CAPTURE_TYPE, "NEW_ROW")
        .put(SourceInfo.PARTITION_TOKEN, "p".repeat(64))
        .put(SourceInfo.MOD_NUMBER, 100)
        .put(SourceInfo.IS_LAST_RECORD_IN_TRANSACTION_IN_PARTITION, true)
        .put(SourceInfo.NUMBER_OF_PARTITIONS_IN_TRANSACTION, 1L)
        .put(SourceInfo.SPANLINE_FORMAT, SourceInfo.CURRENT_FORMAT)
        .put(SourceInfo.COMMIT_TIMESTAMP, commit.toString())
        .put(SourceInfo.POSITION, Position.ofChange(commit, 0, 100).toString())
        .put(SourceInfo.TTL_DELETE, false)
        .put(SourceInfo.ROW_GONE, false);
  }

  private static Column withConnectValues(Column column) {
    return new Column(
        column.name(),
        column.kind(),
        column.samples().stream().map(ChangeRecords::connectValue).toList());
  }

  private static Object connectValue(Object value) {
    if (value instanceof BigDecimal number) {
      return number.setScale(ColumnType.NUMERIC_SCALE);
    }
    if (value instanceof LocalDate day) {
      return Date.from(day.atStartOfDay(ZoneOffset.UTC).toInstant());
    }
    return value instanceof Instant ? value.toString() : value;
  }
}
