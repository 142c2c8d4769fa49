package dev.spanline.sink.event;

import static dev.spanline.sink.event.Decoding.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.ByteArray;
import com.google.cloud.spanner.Value;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.Positions;
import java.nio.ByteBuffer;
import java.util.Date;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.IntRange;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatastreamEventsTest {
  private static final long MILLIS = 1707289364000L;
  private static final String EVENT =
      """
      {"uuid":"u1","source_timestamp":"2024-02-07T07:02:44.000Z","read_method":"mysql-cdc-binlog",\
      "source_metadata":{"table":"t","database":"shop","log_file":"bin.000009",\
      "log_position":77,"change_type":"UPDATE-INSERT"},"payload":{"id":1,"text":"secret"}}""";
  private static final String FLAT =
      """
      {"id":1,"text":"secret","_metadata_table":"t","_metadata_schema":"shop","_metadata_uuid":"u1",\
      "_metadata_timestamp":1707289364,"_metadata_source_type":"mysql","_metadata_retry_count":2,\
      "_metadata_log_file":"bin.000009","_metadata_log_position":"77",\
      "_metadata_change_type":"update-insert"}""";

  private final Decoding decoding =
      new Decoding(
          table("t", "*id INT64", "text STRING(MAX)", "at TIMESTAMP", "raw BYTES(9)", "n NUMERIC"));

  @Test
  void everyFormOfAnEventGivesTheSameChange() {
    for (String json : List.of(EVENT, FLAT, "{\"message\":" + FLAT + ",\"error_message\":\"x\"}")) {
      byte[] bytes = ("\uFEFF" + json + "\r\n").getBytes(UTF_8);
      for (Object value : List.of(json, bytes, ByteBuffer.wrap(bytes), schemaless(json))) {
        assertThat(decoding.rows(value)).isEqualTo("UPSERT t id=1 text=secret");
        assertThat(decoding.change(value).position())
            .isEqualTo(
                Positions.datastreamMySql(MILLIS, "bin.000009", 77, ChangeType.UPDATE, "u1"));
      }
    }
  }

  @Test
  void readsFormatOneOfLoadAsTextAndThroughJsonConverter() {
    String stored =
        """
        {"spanline_load":1,"uuid":"u","source_timestamp":1707289364000,"read_method":"mysql-backfill",\
        "source_metadata":{"table":"t","database":"shop","log_file":null,"log_position":null},\
        "payload":{"id":1,"text":29730000000,"at":1707380130000001,"raw":"3q0=",\
        "n":"12345678901234567890.123456789"},"spanline_types":{"text":"time-interval-micros",\
        "at":"timestamp-micros","raw":"bytes","n":"decimal"}}""";

    for (Object value : List.of(stored, schemaless(stored))) {
      assertThat(decoding.rows(value))
          .isEqualTo(
              "UPSERT t id=1 text=08:15:30 at=2024-02-08T08:15:30.000001000Z raw=3q0="
                  + " n=12345678901234567890.123456789");
      assertThat(decoding.change(value).position())
          .isEqualTo(Positions.datastreamMySql(MILLIS, "", -1, ChangeType.INSERT, "u"));
    }
    assertThatThrownBy(() -> decoding.rows(stored.replace("load\":1", "load\":3")))
        .hasMessageContaining("Upgrade");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"2024-02-07T07:02:44\"",
        "\"2024-02-07 07:02:44.000Z\"",
        "\"2024-02-07T09:02:44+02:00\"",
        "1707289364000",
        "\"1707289364000\"",
        "1.707289364E12"
      })
  void readsEverySpellingOfTheSourceTime(String spelling) {
    String event = EVENT.replace("\"2024-02-07T07:02:44.000Z\"", spelling);

    assertThat(decoding.change(event).position().millis()).isEqualTo(MILLIS);
  }

  @Test
  void postgresHasAnLsnAndBase64() {
    String event =
        """
        {"uuid":"u","source_timestamp":5,"read_method":"postgres-cdc-wal","payload":{"id":1,\
        "raw":"3q0="},"source_metadata":{"schema":"public","table":"t","lsn":"16/CB002DB0"}}""";

    assertThat(decoding.change(event).position())
        .isEqualTo(Positions.datastreamPostgres(5, "16/CB002DB0", ChangeType.INSERT, "u"));
    assertThat(decoding.change(event).values()[3])
        .isEqualTo(Value.bytes(ByteArray.fromBase64("3q0=")));
  }

  @Test
  void aPostgresDeleteOfAKeyAloneCannotNameARowWithAWiderKey() {
    Decoding widerKey = new Decoding(table("t", "*id INT64", "*owner INT64"));
    String event =
        """
        {"source_timestamp":5,"read_method":"postgresql-cdc","payload":{"id":1,"owner":null},\
        "source_metadata":{"table":"t","lsn":"1/2","change_type":"DELETE","primary_keys":["id"]}}""";

    assertThat(decoding.rows(event)).isEqualTo("DELETE t id=1");
    assertThatThrownBy(() -> widerKey.rows(event)).hasMessageContaining("REPLICA IDENTITY FULL");
  }

  @Test
  void oracleHasItsTieBreakersAndAnOldDeleteHasOnlyItsFlag() {
    String event =
        """
        {"uuid":"u","source_timestamp":5,"read_method":"oracle-cdc-logminer",\
        "payload":{"ID":1.0,"AT":"never read","GONE":1},"source_metadata":{"schema":"HR",\
        "table":"T","scn":90,"rs_id":" 0x01.02 ","ssn":3,"is_deleted":true}}""";

    assertThat(decoding.rows(event)).isEqualTo("DELETE t id=1");
    assertThat(decoding.change(event).position())
        .isEqualTo(Positions.datastreamOracle(5, 90, "0x01.02", 3, ChangeType.DELETE, "u"));
  }

  @Test
  void aStructKeepsNullInPlaceOfADefaultAndItsLongsAreMicros() {
    Schema text = SchemaBuilder.string().optional().defaultValue("default").build();

    assertThat(decoding.rows(struct("text", text, null))).isEqualTo("UPSERT t id=1 text=NULL");
    assertThat(decoding.rows(struct("at", Schema.INT64_SCHEMA, 1_000_000L)))
        .isEqualTo("UPSERT t id=1 at=1970-01-01T00:00:01Z");
  }

  @Test
  void aLongWhoseTypeAConverterDroppedBecomesTextOnlyOnceDeclared() {
    Struct event = struct("text", Schema.INT64_SCHEMA, 29730000000L);

    assertThatThrownBy(() -> decoding.rows(event)).hasMessageContaining("mapping.column.types");
    assertThat(decoding.with("mapping.column.types", "t.text:time-interval-micros").rows(event))
        .endsWith("text=08:15:30");
    assertThat(decoding.with("mapping.column.types", "shop.t.text:plain").rows(event))
        .endsWith("text=29730000000");
  }

  @Test
  void tombstonesAndBlankLinesAskForNothing() {
    assertThat(decoding.rows(null) + decoding.rows(" \r\n") + decoding.rows(new byte[0])).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mysql-cdc-binlog | sqlserver-cdc | from sqlserver-cdc
          UPDATE-INSERT | TRUNCATE | change type TRUNCATE
          2024-02-07T07:02:44.000Z | yesterday | source_timestamp is not an ISO 8601
          2024-02-07T07:02:44.000Z | 1707289364000000 | source_timestamp is not a time in milli
          source_timestamp | other | source_timestamp is missing
          77 | 7.5 | log_position is not a whole number
          payload | other | payload is missing
          source_metadata | other | not a Datastream event
          :"secret" | :secret | is not JSON
          1,"text" | 1,"ID" | Two of its columns go to t.id
          {"id":1, | { | no value for t.id
          """)
  void refusesWithTheCause(String good, String bad, String cause) {
    assertThatThrownBy(() -> decoding.rows(EVENT.replace(good, bad)))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret");
  }

  @Test
  void avroThroughTheWrongConverterSaysSo() {
    assertThatThrownBy(() -> decoding.rows(new byte[] {0, 0, 0, 0, 1, 2}))
        .hasMessageContainingAll("may be Avro", "value.converter");
  }

  @Property(seed = "6", tries = 2000)
  void aDamagedEventDecodesOrIsABadRecord(
      @ForAll boolean flat,
      @ForAll @IntRange(max = 230) int at,
      @ForAll @IntRange(max = 12) int length,
      @ForAll @CharRange(from = ' ', to = '~') char replacement) {
    String damaged =
        new StringBuilder(flat ? FLAT : EVENT)
            .replace(at, at + length, "" + replacement)
            .toString();
    try {
      assertThat(decoding.rows(damaged)).matches("(UPSERT|DELETE) t id=.*");
    } catch (BadRecordException e) {
      assertThat(e).hasNoCause();
    }
  }

  private static Object schemaless(String json) {
    JsonConverter converter = new JsonConverter();
    converter.configure(Map.of("schemas.enable", "false"), false);
    return converter.toConnectData("topic", json.getBytes(UTF_8)).value();
  }

  private static Struct struct(String column, Schema type, Object value) {
    Schema row =
        SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).field(column, type).build();
    Schema metadata =
        SchemaBuilder.struct()
            .field("database", Schema.STRING_SCHEMA)
            .field("table", Schema.STRING_SCHEMA)
            .build();
    return new Struct(
            SchemaBuilder.struct()
                .field("source_timestamp", Timestamp.SCHEMA)
                .field("read_method", Schema.STRING_SCHEMA)
                .field("source_metadata", metadata)
                .field("payload", row)
                .build())
        .put("source_timestamp", new Date(MILLIS))
        .put("read_method", "mysql-backfill-fulldump")
        .put("source_metadata", new Struct(metadata).put("database", "shop").put("table", "t"))
        .put("payload", new Struct(row).put("id", 1).put(column, value));
  }
}
