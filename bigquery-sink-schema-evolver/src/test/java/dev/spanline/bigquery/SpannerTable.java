package dev.spanline.bigquery;

import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.Position;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.change.TableSchemas;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;

/** Makes the change records of one Spanner table, each a microsecond after the last. */
final class SpannerTable {
  static final Instant START = Instant.now().truncatedTo(ChronoUnit.DAYS);

  final Topic topic;
  private final String name;
  private TableSchemas schemas;
  private boolean adjusted;
  private long changes;

  /**
   * Columns are spelled {@code name TYPE}, with a star in front of those in the key. A plus in a
   * name is a space in the column's, and an underscore in its field's.
   */
  SpannerTable(String name, String... columns) {
    this.name = name;
    this.topic = new Topic("shop." + name);
    alter(columns);
  }

  SpannerTable alter(String... columns) {
    List<TableSchemas.CapturedColumn> all = new ArrayList<>();
    int keys = 0;
    for (String column : columns) {
      String[] words = column.replace("*", "").split(" ");
      int ordinal = column.startsWith("*") ? ++keys : 0;
      all.add(
          new TableSchemas.CapturedColumn(
              words[0].replace('+', ' '),
              words[0].replace('+', '_'),
              ColumnType.parse(words[1]),
              ordinal));
    }
    adjusted = all.stream().anyMatch(column -> !column.name().equals(column.field()));
    schemas = TableSchemas.of(topic.partition.topic(), all);
    return this;
  }

  SinkRecord insert(Object... values) {
    return topic.next(change("c", values));
  }

  SinkRecord update(Object... values) {
    return topic.next(change("u", values));
  }

  SinkRecord delete(Object... values) {
    return topic.next(change("d", values));
  }

  SinkRecord snapshot(Object... values) {
    return topic.next(change("r", values));
  }

  /** The columns for which no value is given are absent from the image. */
  Struct change(String op, Object... values) {
    Struct row = new Struct(schemas.row());
    List<String> absent = new ArrayList<>();
    for (Field field : schemas.row().fields()) {
      if (field.index() < values.length) {
        row.put(field, values[field.index()]);
      } else {
        absent.add(field.name());
      }
    }
    boolean delete = op.equals("d");
    return new Struct(schemas.envelope())
        .put("op", op)
        .put(delete ? "before" : "after", row)
        .put("unchanged", delete ? List.of() : absent)
        .put("before_missing", delete ? absent : List.of())
        .put("source", source(op.equals("r")));
  }

  private Struct source(boolean snapshot) {
    Instant commit = START.plusNanos(1000 * ++changes);
    Struct source = new Struct(SourceInfo.SCHEMA);
    SourceInfo.SCHEMA.fields().stream()
        .filter(field -> field.schema().equals(Schema.STRING_SCHEMA))
        .forEach(field -> source.put(field, "shop"));
    Position position = snapshot ? Position.ofSnapshot(commit) : Position.ofChange(commit, 1, 0);
    source
        .put(SourceInfo.CONNECTOR, SourceInfo.CONNECTOR_NAME)
        .put(SourceInfo.TABLE, name)
        .put(SourceInfo.TS_MS, commit.toEpochMilli())
        .put(SourceInfo.SNAPSHOT, Boolean.toString(snapshot))
        .put(
            SourceInfo.SPANLINE_FORMAT,
            adjusted ? SourceInfo.ADJUSTED_NAMES_FORMAT : SourceInfo.CURRENT_FORMAT)
        .put(SourceInfo.COMMIT_TIMESTAMP, commit.toString())
        .put(SourceInfo.POSITION, position.toString())
        .put(SourceInfo.TTL_DELETE, false)
        .put(SourceInfo.ROW_GONE, false);
    return snapshot
        ? source
        : source
            .put(SourceInfo.SEQUENCE, "00000001")
            .put(SourceInfo.SERVER_TRANSACTION_ID, "tx" + changes)
            .put(SourceInfo.IS_LAST_RECORD_IN_TRANSACTION_IN_PARTITION, true)
            .put(SourceInfo.NUMBER_RECORDS_IN_TRANSACTION, 2L)
            .put(SourceInfo.NUMBER_OF_PARTITIONS_IN_TRANSACTION, 3L);
  }
}
