package dev.spanline.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.spanline.common.change.Position;
import dev.spanline.sandbox.spanner.scripted.Transaction;
import dev.spanline.sandbox.spanner.scripted.Write;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

/** Pins what goes into topics. Fields may be added; none of these may change. */
class RecordFormatTest extends ScriptedTest {
  private static final String VARYING =
      "version|ts_ms|db|sequence|\\w+_id|low_watermark|\\w+_timestamp|partition_token|position";

  @Test
  void changeRecordFormat1() {
    create(TABLE, STREAM);
    db.write(insert(1, "x", "y"));
    Instant commit = db.commit(Transaction.of(update(1, "z")).tagged("tag"));

    Struct change = drain(worker("row.mode", "as_captured")).get(1);

    Struct source = TestWorker.source(change);
    long sequence = Long.parseLong(source.getString("sequence"));
    assertThat(source.get("position")).isEqualTo(Position.ofChange(commit, sequence, 0).toString());
    assertThat(source.get("database_id")).isEqualTo(db.id().getDatabase());
    assertThat(source.get("instance_id")).isEqualTo(db.id().getInstanceId().getInstance());
    assertThat(source.get("project_id")).isEqualTo(db.id().getInstanceId().getProject());
    assertThat(change.schema().name()).isEqualTo("db.t.Envelope");
    assertThat(json(change, VARYING))
        .isEqualTo(
            """
            {"before":{"id":1,"a":"x","b":null},"after":{"id":1,"a":"z","b":null},\
            "source":{"version":_,"connector":"spanner","name":"db","ts_ms":_,"snapshot":"false",\
            "db":_,"sequence":_,"project_id":_,"instance_id":_,"database_id":_,\
            "change_stream_name":"changes","table":"t","server_transaction_id":_,"low_watermark":_,\
            "read_at_timestamp":_,"number_records_in_transaction":1,"transaction_tag":"tag",\
            "system_transaction":false,"value_capture_type":"OLD_AND_NEW_VALUES","partition_token":_,\
            "mod_number":0,"is_last_record_in_transaction_in_partition":true,\
            "number_of_partitions_in_transaction":1,"spanline_format":1,"commit_timestamp":_,\
            "position":_,"ttl_delete":false,"completed_at":null,"row_gone":false},\
            "op":"u","ts_ms":_,"unchanged":["b"],"before_missing":["b"]}""");
  }

  @Test
  void progressRecordVersion1() {
    create(TABLE, STREAM);
    Instant end = db.write(insert(1, "x", "y"));
    TestWorker worker = worker("end.timestamp", end.toString());
    worker.changesThrough(end);

    Struct progress = worker.progress().get(worker.progress().size() - 1);

    assertThat(progress.schema().name()).isEqualTo("dev.spanline.Progress");
    assertThat(progress.schema().version()).isOne();
    assertThat(json(progress, "none"))
        .isEqualTo(
            """
            {"name":"db","task":0,"low_watermark":"%s","partitions":1,"snapshot_ranges":0,"snapshot_rows":0}"""
                .formatted(end));
    assertThat(worker.metric(0, "watermark-ms")).isEqualTo(end.toEpochMilli());
    assertThat(worker.metric(0, "changes-total")).isOne();
    assertThat(worker.metric(0, "lag-ms")).isZero();
  }

  /**
   * The sample was written by the first release. Never change it: registries hold these schemas.
   */
  @Test
  void keysSchemasAndValuesOfEveryKindOfRecord() throws IOException, InterruptedException {
    create(
        "CREATE TABLE t (id INT64, s STRING(9), b BOOL, f FLOAT32, d FLOAT64, n NUMERIC, y BYTES(9), j JSON, day DATE, at TIMESTAMP, list ARRAY<INT64>) PRIMARY KEY (s, id)",
        STREAM);

    db.write(
        Write.insert("t")
            .set("id", 1)
            .set("s", "é")
            .set("b", true)
            .set("f", 0.5f)
            .set("d", 2.5)
            .set("n", new BigDecimal("-1.5"))
            .set("y", new byte[] {0, 1})
            .set("j", "{\"a\":1}")
            .set("day", LocalDate.of(2026, 1, 31))
            .set("at", Instant.parse("2026-01-31T12:00:00.000000001Z"))
            .set("list", Arrays.asList(1, null)));
    TestWorker worker = worker("snapshot.mode", "initial", "start.timestamp", db.now().toString());
    db.write(Write.update("t").set("id", 1).set("s", "é").set("b", false));
    db.write(Write.delete("t").set("id", 1).set("s", "é"));
    drain(worker);
    List<SourceRecord> progress = List.of();
    while (progress.isEmpty()) {
      progress = worker.task(0).poll();
    }

    List<String> lines = new ArrayList<>();
    for (SourceRecord record : List.of(worker.records().get(0), progress.get(0))) {
      lines.add(schemaJson(record.keySchema()));
      lines.add(schemaJson(record.valueSchema()));
    }
    for (SourceRecord record : worker.records()) {
      String value = record.value() instanceof Struct change ? json(change, VARYING) : "null";
      lines.add(record.topic() + " " + json((Struct) record.key(), "none") + " " + value);
    }
    assertThat(lines)
        .containsExactlyElementsOf(
            Resources.readLines(Resources.getResource("records-format-1.txt"), UTF_8));
  }

  private static String schemaJson(Schema schema) {
    try (JsonConverter converter = new JsonConverter()) {
      converter.configure(Map.of(), false);
      return converter.asJsonSchema(schema).toString();
    }
  }

  /** With the values of the fields that differ from run to run blanked out. */
  private static String json(Struct value, String varying) {
    try (JsonConverter converter = new JsonConverter()) {
      converter.configure(Map.of("schemas.enable", false), false);
      return new String(converter.fromConnectData("topic", value.schema(), value), UTF_8)
          .replaceAll("(\"(?:" + varying + ")\":)[^,}]*", "$1_");
    }
  }
}
