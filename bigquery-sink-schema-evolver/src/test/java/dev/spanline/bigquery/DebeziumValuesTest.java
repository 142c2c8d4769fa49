package dev.spanline.bigquery;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;

class DebeziumValuesTest extends OnStandIn {
  private static final Schema UNSIGNED =
      SchemaBuilder.int64().parameter("__debezium.source.column.type", "BIGINT UNSIGNED").build();

  private final Topic topic = new Topic("db.t");

  @Test
  void bitsHaveTheirHighByteFirst() {
    write(SchemaBuilder.bytes().name("io.debezium.data.Bits").build(), new byte[] {2, 1});

    assertThat(bq.select("t", "v")).containsExactly("AQI=");
  }

  @Test
  void anUnsignedNumberGetsAColumnThatHoldsIt() {
    write(UNSIGNED, -1L);

    assertThat(bq.columns("t")).containsExactly("v NUMERIC");
    assertThat(bq.select("t", "v")).containsExactly("18446744073709551615");
  }

  @Test
  void aRowThatHasItWrappedIsNeitherDoubledNorEmptied() {
    write(Schema.INT64_SCHEMA, -1L);
    write(UNSIGNED, -1L);

    assertThat(bq.select("t", "v", "v__numeric")).containsExactly("-1|18446744073709551615");
  }

  @Test
  void aRunningTaskKeepsFillingTheColumnOnceTheTypeIsPropagated() {
    write(write(Schema.INT64_SCHEMA, 1L), UNSIGNED, 2L);

    assertThat(bq.columns("t")).containsExactly("v INTEGER", "v__numeric NUMERIC");
    assertThat(bq.select("t", "v", "v__numeric")).containsExactlyInAnyOrder("1|null", "2|2");
  }

  @Test
  void anInfinityIsACountedLoss() {
    RunningTask task =
        write(SchemaBuilder.string().name("io.debezium.time.ZonedTimestamp").build(), "-infinity");
    write(SchemaBuilder.int32().name("io.debezium.time.Date").build(), 2146033979);
    write(SchemaBuilder.int64().name("io.debezium.time.MicroTimestamp").build(), Long.MAX_VALUE);

    assertThat(task.metric("lost-infinity-total")).isOne();
    assertThat(bq.select("t", "v__date", "v__datetime"))
        .containsExactlyInAnyOrder(
            "null|null", "9999-12-31|null", "null|9999-12-31T23:59:59.999999");
  }

  private RunningTask write(Schema type, Object value) {
    return write(bq.task("write.mode=current_state"), type, value);
  }

  private RunningTask write(RunningTask task, Schema type, Object value) {
    Schema row = SchemaBuilder.struct().field("v", type).build();
    Schema source = SchemaBuilder.struct().field("table", Schema.STRING_SCHEMA).build();
    Schema envelope =
        SchemaBuilder.struct()
            .field("after", row)
            .field("source", source)
            .field("op", Schema.STRING_SCHEMA)
            .build();
    Struct image = new Struct(row).put("v", value);
    return task.write(
        topic.next(
            image,
            new Struct(envelope)
                .put("op", "c")
                .put("source", new Struct(source).put("table", "t"))
                .put("after", image)));
  }
}
