package dev.spanline.bigquery;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.services.bigquery.model.Table;
import dev.spanline.common.change.SourceInfo;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/** What release 0.1.0 stored. Its tables are still in use, so none of these values may change. */
class StoredFormatsTest extends OnStandIn {
  @Test
  void spanlinesCurrentState() {
    users.alter("*Id INT64", "*Name STRING", "*At TIMESTAMP", "Tags ARRAY<STRING>");
    Struct change =
        users.change("c", 7L, "Zoë, \"Z\"", "2024-02-29T12:00:00.000000001Z", List.of("a"));
    change
        .getStruct("source")
        .put(SourceInfo.TS_MS, 1709208000000L)
        .put(SourceInfo.COMMIT_TIMESTAMP, "2024-02-29T12:00:00Z")
        .put(SourceInfo.POSITION, "17B84F2B8E3C8000/1/0");

    bq.task(
            "write.mode=both",
            "delivery=exactly_once",
            "current.max.staleness.minutes=15",
            "partition.type=NONE")
        .write(users.topic.next(change));

    assertThat(layout("Users"))
        .isEqualTo(
            "Id INTEGER, Name STRING, At TIMESTAMP, Tags STRING REPEATED, _metadata_position STRING, _metadata_key STRING, labels {spanline-format=1, spanline-source=751dfbd7, spanline-staleness=15}, clustered by [Id, Name, At, _metadata_key]");
    assertThat(bq.table("Users").getTableConstraints().getPrimaryKey().getColumns())
        .containsExactly("_metadata_key");
    assertThat(bq.select("Users", "_metadata_key", "_metadata_position").get(0))
        .isEqualTo("7,\"Zo%C3%AB, %22Z%22\",2024-02-29T12:00:00.000000001Z|17B84F2B8E3C8000/1/0");
    assertThat(bq.select("Users_changelog", "_metadata_kafka_fingerprint").get(0))
        .isEqualTo("4421138262107915177");
  }

  @Test
  void debeziumsTablesAndSequenceNumbers() {
    Topic topic = new Topic("pg.sales.items");
    topic.json("{}");
    SinkRecord change =
        topic.next(
            Topic.parse("{'b':'x','a':1}"),
            Topic.parse(
                "{'op':'u','ts_ms':1709208000123,'after':{'a':1},'source':{'connector':'postgresql','db':'shop','schema':'sales','table':'items','ts_ms':5}}"));

    bq.task("write.mode=both").write(change);

    assertThat(layout("sales__items_changelog"))
        .isEqualTo(
            "a INTEGER, _metadata_op STRING, _metadata_source_timestamp TIMESTAMP, _metadata_position STRING, _metadata_absent_columns STRING REPEATED, _metadata_kafka_topic STRING, _metadata_kafka_partition INTEGER, _metadata_kafka_offset INTEGER, _metadata_kafka_timestamp TIMESTAMP, labels {spanline-format=1, spanline-source=dce3d020}, clustered by [a], partitioned by DAY");
    assertThat(bq.select("sales__items", "_metadata_key", "_metadata_position").get(0))
        .isEqualTo("1,\"x\"|0000018DF4BC567B/0000000000000001");
  }

  @Test
  void aTopicsTableAndTheFingerprintOfEveryKindOfValue() {
    Schema schema =
        SchemaBuilder.struct()
            .field("d", Decimal.schema(2))
            .field("t", Timestamp.SCHEMA)
            .field("b", Schema.BYTES_SCHEMA)
            .field("f", Schema.FLOAT32_SCHEMA)
            .field("n", SchemaBuilder.int32().optional().defaultValue(1).build())
            .field("m", SchemaBuilder.map(Schema.STRING_SCHEMA, Schema.BOOLEAN_SCHEMA).build())
            .build();
    Struct value =
        new Struct(schema)
            .put("d", new BigDecimal("10.50"))
            .put("t", Timestamp.toLogical(Timestamp.SCHEMA, 86_400_000))
            .put("b", new byte[] {-1, 0})
            .put("f", 0.1f)
            .put("m", Map.of("x", true, "y", false));

    bq.task("delivery=exactly_once").write(new Topic("a.b").next(value));

    assertThat(layout("a_b"))
        .isEqualTo(
            "d BIGNUMERIC, t TIMESTAMP, b BYTES, f FLOAT, n INTEGER, m RECORD REPEATED, _metadata_kafka_topic STRING, _metadata_kafka_partition INTEGER, _metadata_kafka_offset INTEGER, _metadata_kafka_timestamp TIMESTAMP, _metadata_kafka_fingerprint INTEGER, labels {spanline-format=1, spanline-source=1e10b035}, partitioned by DAY");
    assertThat(bq.select("a_b", "_metadata_kafka_fingerprint").get(0))
        .isEqualTo("-616476216973394137");
  }

  @Test
  void theRegistryListsAStreamAndThenItsEnd() {
    Topic topic = new Topic("t", 3);
    bq.task("delivery=exactly_once").write(topic.json("{'n':0}")).kill();
    bq.task("delivery=exactly_once").write(topic.json("{'n':1}"));

    String registry = "_spanline_streams";
    List<String> streams = bq.select(registry, "stream");
    assertThat(layout(registry))
        .isEqualTo(
            "table_name STRING, table_created INTEGER, stream STRING, topic STRING, kafka_partition INTEGER, finalized BOOLEAN, labels {spanline-format=1}, clustered by [table_name]");
    assertThat(bq.select(registry, "table_name", "topic", "kafka_partition", "finalized"))
        .containsExactly("t|t|3|false", "t|t|3|false", "t|t|3|true");
    assertThat(bq.select(registry, "table_created"))
        .containsOnly(bq.table("t").getCreationTime().toString());
    assertThat(streams.get(2))
        .isEqualTo(streams.get(0))
        .isNotEqualTo(streams.get(1))
        .startsWith("projects/p/datasets/d/tables/t/streams/");
  }

  private String layout(String name) {
    Table table = bq.table(name);
    List<String> parts = new ArrayList<>();
    table
        .getSchema()
        .getFields()
        .forEach(
            f ->
                parts.add(
                    f.getName()
                        + " "
                        + f.getType()
                        + (f.getMode().equals("NULLABLE") ? "" : " " + f.getMode())));
    parts.add("labels " + new TreeMap<>(table.getLabels()));
    if (table.getClustering() != null) {
      parts.add("clustered by " + table.getClustering().getFields());
    }
    if (table.getTimePartitioning() != null) {
      parts.add("partitioned by " + table.getTimePartitioning().getType());
    }
    return String.join(", ", parts);
  }
}
