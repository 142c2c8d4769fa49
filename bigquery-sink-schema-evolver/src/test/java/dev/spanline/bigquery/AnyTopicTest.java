package dev.spanline.bigquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class AnyTopicTest extends OnStandIn {
  private final Topic topic = new Topic("app.events");

  @Test
  void connectTypesGetColumnsThatHoldThem() {
    Schema empty = SchemaBuilder.struct().build();
    Schema schema =
        SchemaBuilder.struct()
            .field("tiny", Schema.INT8_SCHEMA)
            .field("big", Decimal.schema(20))
            .field("huge", Decimal.schema(50))
            .field("time", Time.SCHEMA)
            .field("local", SchemaBuilder.int64().name("io.debezium.time.MicroTimestamp").build())
            .field("map", SchemaBuilder.map(Schema.INT32_SCHEMA, Schema.STRING_SCHEMA).build())
            .field(
                "grid",
                SchemaBuilder.array(SchemaBuilder.array(Schema.INT64_SCHEMA).build()).build())
            .field("empty", empty)
            .field("cleared", SchemaBuilder.string().optional().defaultValue("default").build())
            .build();
    String big = "12345678901234567890.12345678901234567891";
    String huge = "0." + "1".repeat(50);

    bq.task("write.mode=both")
        .write(
            topic.next(
                new Struct(schema)
                    .put("tiny", (byte) -1)
                    .put("big", new BigDecimal(big))
                    .put("huge", new BigDecimal(huge))
                    .put("time", new Date(45_296_789))
                    .put("local", 1_709_210_096_000_001L)
                    .put("map", Map.of(1, "one"))
                    .put("grid", List.of(List.of(1L, 2L), List.of()))
                    .put("empty", new Struct(empty))));

    assertThat(bq.columns("app_events"))
        .containsExactly(
            "tiny INTEGER",
            "big BIGNUMERIC",
            "huge STRING",
            "time TIME",
            "local DATETIME",
            "map RECORD REPEATED",
            "map.key INTEGER",
            "map.value STRING",
            "grid RECORD REPEATED",
            "grid.value INTEGER REPEATED",
            "empty JSON",
            "cleared STRING");
    assertThat(
            bq.select(
                "app_events",
                "tiny",
                "big",
                "huge",
                "time",
                "local",
                "map",
                "grid",
                "empty",
                "cleared"))
        .containsExactly(
            "-1|"
                + big
                + "|"
                + huge
                + "|12:34:56.789000|2024-02-29T12:34:56.000001|[{key=1, value=one}]|[{value=[1, 2]}, {value=[]}]|{}|null");
  }

  @Test
  void schemalessValuesChooseTheirOwnTypes() {
    bq.task()
        .write(topic.json("{'n':9007199254740993,'later':null,'none':[],'hollow':{'x':null}}"))
        .write(topic.json("{'n':1.5,'later':'x','mixed':[1,'a',null]}"), topic.next("text"));

    assertThat(bq.columns("app_events"))
        .containsExactlyInAnyOrder(
            "n INTEGER", "n__float64 FLOAT", "later STRING", "mixed JSON", "value STRING");
    assertThat(bq.select("app_events", "n", "n__float64", "later", "mixed", "value"))
        .containsExactly(
            "9007199254740993|null|null|null|null",
            "null|1.5|x|[1,\"a\",null]|null",
            "null|null|null|null|text");
  }

  @Test
  void whatIsNestedTooDeepForRecordsBecomesJson() {
    Schema schema = Schema.INT64_SCHEMA;
    Object value = 1L;
    for (int depth = 0; depth < 20; depth++) {
      schema = SchemaBuilder.struct().field("a", schema).build();
      value = new Struct(schema).put("a", value);
    }

    bq.task().write(topic.next(value), topic.json("{'a':".repeat(20) + "1" + "}".repeat(20)));

    String expected = "{a=".repeat(14) + "{\"a\":".repeat(5) + "1" + "}".repeat(19);
    assertThat(bq.select("app_events", "a")).containsExactly(expected, expected);
  }

  @Test
  void debeziumEnvelopesWithoutSchemasKeepCurrentState() {
    RunningTask task = bq.task("write.mode=both");

    task.write(
        debezium("r", 1, 1000, "'after':{'id':1,'v':'a'}"),
        debezium("c", 2, 1000, "'after':{'id':2,'v':'b'}"),
        debezium("u", 1, 900, "'after':{'id':1,'v':'after the clock was set back'}"),
        debezium("u", 1, 2000, "'after':{'id':1,'v':'__debezium_unavailable_value'}"),
        debezium("d", 2, 2000, "'before':{'id':2}"),
        debezium("c", 3, 900_000, "'after':{'id':3,'v':'c','w':true}"),
        debezium("u", 3, 3000, "'after':{'id':3,'v':'an old dead letter'}"),
        debezium("t", 0, 900_000, "'after':null"));

    assertThat(bq.select("sales__items", "id", "v", "w"))
        .containsExactlyInAnyOrder("1|after the clock was set back|null", "3|c|true");
    assertThat(bq.select("sales__items_changelog", "_metadata_op", "_metadata_absent_columns"))
        .containsExactly("r|[]", "c|[]", "u|[]", "u|[v]", "d|[]", "c|[]", "u|[]", "t|[]");
    assertThat(task.deadLetters)
        .satisfiesExactly(
            letter -> assertThat(letter).contains("REPLICA IDENTITY FULL"),
            letter -> assertThat(letter).contains("truncation"));
  }

  @Test
  void aResentDebeziumRecordKeepsItsPlace() {
    RunningTask task = bq.task("write.mode=current_state");
    for (int deadLetters = 0; deadLetters < 2; deadLetters++) {
      debezium("u", 0, 0, "'after':null");
    }
    task.write(
        debezium("u", 2, 1000, "'after':{'id':2,'v':'same millisecond'}"),
        debezium("u", 1, 9000, "'after':{'id':1,'v':'seconds later'}"));
    SinkRecord first = debezium("c", 1, 1000, "'after':{'id':1,'v':'resent'}");
    SinkRecord second = debezium("c", 2, 1000, "'after':{'id':2,'v':'resent'}");
    SinkRecord damaged = debezium("c", 3, 1000, "'after':{'id':3,'v':'resent'}");
    first.headers().addByte("spanline.first.offset", (byte) 0);
    second.headers().addBytes("spanline.first.offset", new byte[] {'1'});
    damaged.headers().addString("spanline.first.offset", "soon");

    task.write(first, second, damaged);

    assertThat(bq.select("sales__items", "id", "v"))
        .containsExactlyInAnyOrder("1|seconds later", "2|same millisecond");
    assertThat(task.deadLetters).singleElement().asString().contains("spanline.first.offset");
  }

  @Test
  void noShapeOfDebeziumsPlaceholderReplacesAValue() {
    byte[] bytes = "__debezium_unavailable_value".getBytes(StandardCharsets.UTF_8);
    List<String> shapes =
        List.of(
            "'" + Base64.getEncoder().encodeToString(bytes) + "'",
            Arrays.toString(bytes),
            "['" + UUID.nameUUIDFromBytes(bytes) + "']",
            "{'__debezium_unavailable_value':'__debezium_unavailable_value'}");
    RunningTask task =
        bq.task("write.mode=current_state").put(debezium("c", 1, 1, "'after':{'id':1,'v':'a'}"));

    shapes.forEach(v -> task.put(debezium("u", 1, 2, "'after':{'id':1,'v':" + v + "}")));
    task.write(debezium("c", 2, 3, "'after':{'id':2,'v':'__debezium_unavailable_value'}"));

    assertThat(bq.select("sales__items", "id", "v")).containsExactly("1|a");
    assertThat(task.deadLetters).hasSize(5).allMatch(letter -> letter.contains("[v]"));
  }

  @Test
  void debeziumEnvelopesWithSchemasKeepCurrentStateAndNeedAKey() {
    Schema key = SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).build();
    Schema row =
        SchemaBuilder.struct()
            .field("id", Schema.INT32_SCHEMA)
            .field("v", Schema.STRING_SCHEMA)
            .optional()
            .build();
    Schema source = SchemaBuilder.struct().field("table", Schema.STRING_SCHEMA).build();
    Schema envelope =
        SchemaBuilder.struct()
            .field("after", row)
            .field("source", source)
            .field("op", Schema.STRING_SCHEMA)
            .build();
    List<Struct> values =
        List.of("a", "b", "c").stream()
            .map(
                v ->
                    new Struct(envelope)
                        .put("op", "u")
                        .put("source", new Struct(source).put("table", "items"))
                        .put("after", new Struct(row).put("id", 1).put("v", v)))
            .toList();
    Struct one = new Struct(key).put("id", 1);

    RunningTask task = bq.task("write.mode=current_state");
    task.write(
        topic.next(one, values.get(0)), topic.next(one, values.get(1)), topic.next(values.get(2)));

    assertThat(bq.select("items", "id", "v")).containsExactly("1|b");
    assertThat(task.deadLetters).singleElement().asString().contains("no key");
  }

  @Test
  void settingsChooseNamesLayoutAndColumns() {
    bq.createDataset("by_shop");
    users.alter("*Id INT64", "Name STRING", "Born DATE", "City STRING");

    bq.task(
            "dataset.routes=app\\..*=d,shop\\..*=by_{database}",
            "changelog.table.template=log-{table}",
            "partition.type=MONTH",
            "partition.columns=Other.x,Users.Born",
            "cluster.columns=City",
            "ignored.columns=Users.Name,Other.City,_metadata_snapshot")
        .write(users.insert(1L, "Ada", null, "London"));

    var table = bq.table("by_shop", "log-Users");
    assertThat(table.getSchema().getFields())
        .extracting("name")
        .contains("City")
        .doesNotContain("Name", "_metadata_snapshot");
    assertThat(table.getTimePartitioning().getField()).isEqualTo("Born");
    assertThat(table.getTimePartitioning().getType()).isEqualTo("MONTH");
    assertThat(table.getClustering().getFields()).containsExactly("City", "Id");
  }

  @Test
  void twoSourcesForOneTableFailByNameUnlessThatIsMeant() {
    SinkRecord clash = new Topic("app_events").json("{'n':2}");
    RunningTask task = bq.task().write(topic.json("{'n':1}"));

    assertThatThrownBy(() -> task.write(clash))
        .hasMessageContainingAll("topic app.events", "topic app_events", "p.d.app_events");
    assertThatThrownBy(() -> bq.task().write(clash))
        .hasMessageContainingAll("topic app_events", "tables.shared");

    bq.task("tables.shared=true").write(clash);
    assertThat(bq.select("app_events", "n")).containsExactly("1", "2");
  }

  private SinkRecord debezium(String op, int id, long readAt, String image) {
    String source =
        "{'connector':'postgresql','db':'x','schema':'sales','table':'items','ts_ms':%d}"
            .formatted(readAt);
    return topic.next(
        Topic.parse("{'id':" + id + "}"),
        Topic.parse("{'op':'%s','ts_ms':%d,'source':%s,%s}".formatted(op, readAt, source, image)));
  }
}
