package dev.spanline.sink.event;

import static dev.spanline.sink.event.Decoding.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.common.spanner.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How events find their tables and columns. */
class ChangeDecoderTest {
  private static final Table NARROW = table("t", "*id INT64");
  private static final Table WIDE = table("T", "*ID INT64", "A INT64");
  private static final String SESSION =
      """
      {"SrcSchema":{
        "t1":{"Name":"t","ColDefs":{"c1":{"Name":"id"},"c2":{"Name":"a"}}},
        "t2":{"Name":"gone","ColDefs":{}},
        "t3":{"Name":"log","ColDefs":{"c5":{"Name":"id"},"c6":{"Name":"a"}}}},
       "SpSchema":{
        "t1":{"Name":"u","ShardIdColumn":"c3","ColDefs":{"c1":{"Name":"k"},"c3":{"Name":"shard"}}},
        "t3":{"Name":"log","ColDefs":{"c6":{"Name":"a"},"c7":{"Name":"synth_id"}}}},
       "SyntheticPKeys":{"t3":{"ColId":"c7"}}}""";

  @TempDir Path folder;

  @Test
  void aNamedSchemaWinsEvenIfItIsNew() {
    Decoding decoding = new Decoding(WIDE);
    decoding.alter(WIDE, table("shop.t", "*id INT64", "a INT64"));

    assertThat(decoding.rows(event("shop", "t"))).isEqualTo("UPSERT shop.t id=1 a=2");
    assertThat(decoding.rows(event("other", "t"))).isEqualTo("UPSERT T ID=1 A=2");
    assertThatThrownBy(() -> decoding.rows(event("shop", "x")))
        .hasMessageContaining("no table x for the source's shop.x");
  }

  @Test
  void anUnknownColumnIsRefusedUntilItExists() {
    Decoding decoding = new Decoding(NARROW);

    assertThatThrownBy(() -> decoding.rows(event("shop", "t")))
        .hasMessageContaining("no column t.a");
    decoding.alter(WIDE);
    decoding.refreshed();
    assertThat(decoding.rows(event("shop", "t"))).isEqualTo("UPSERT T ID=1 A=2");
  }

  @Test
  void aColumnIsIgnoredOnlyIfAFreshCatalogLacksItToo() {
    Decoding decoding = new Decoding(NARROW).with("mapping.unknown.columns", "ignore");

    assertThat(decoding.rows(event("", "t"))).isEqualTo("UPSERT t id=1");
    decoding.alter(table("t", "*id INT64", "b INT64"));
    assertThat(decoding.rows(event("", "t").replace("\"a\"", "\"b\"")))
        .isEqualTo("UPSERT t id=1 b=2");
  }

  @Test
  void generatedAndDroppedColumnsAndTablesAreLeftOut() {
    Decoding dropping =
        new Decoding(NARROW)
            .with("mapping.drop.columns", "t.a")
            .with("mapping.drop.tables", "old.t");

    assertThat(new Decoding(table("t", "*id INT64", "=a DATE")).rows(event("shop", "t")))
        .isEqualTo("UPSERT t id=1");
    assertThat(dropping.rows(event("shop", "t"))).isEqualTo("UPSERT t id=1");
    assertThat(dropping.rows(event("old", "t"))).isEmpty();
  }

  @Test
  void aSessionRenamesDropsAndFillsInTheShard() throws IOException {
    Decoding decoding = withSession();

    assertThat(decoding.rows(event("db1", "t"))).isEqualTo("UPSERT u shard=by-database k=1");
    assertThat(decoding.rows(event("db2", "t"))).isEqualTo("UPSERT u shard=by-stream k=1");
    assertThat(decoding.rows(event("db1", "gone"))).isEmpty();
    assertThat(decoding.rows(event("db1", "later"))).isEqualTo("UPSERT later id=1 a=2");
    assertThatThrownBy(() -> decoding.rows(event("db3", "t")))
        .hasMessageContainingAll("db3.t", "mapping.shards.file");
  }

  @Test
  void overridesFollowTheSessionAndTheBulkLoadersEventsSkipBoth() throws IOException {
    Decoding decoding =
        withSession()
            .with("mapping.table.overrides", "[{u, later}]")
            .with("mapping.column.overrides", "[{u.k, u.id}]");
    decoding.alter(table("later", "*id INT64", "shard STRING(20)"), WIDE);
    decoding.refreshed();
    String mapped = event("db1", "t").replace("{", "{\"_metadata_spanner_mutation\":true,");

    assertThat(decoding.rows(event("db1", "t"))).isEqualTo("UPSERT later id=1 shard=by-database");
    assertThat(decoding.rows(mapped)).isEqualTo("UPSERT T ID=1 A=2");
  }

  @Test
  void syntheticKeysNeverChange() throws IOException {
    Decoding decoding = withSession();
    String debezium =
        """
        {"op":"%s","after":{"a":2},"source":{"connector":"mysql","name":"n","db":"d","table":"log",\
        "file":"bin.3","pos":70,"row":2}}""";

    assertThat(decoding.rows(event("db1", "log"))).isEqualTo("UPSERT log synth_id=u1 a=2");
    assertThat(syntheticKey(decoding, debezium.formatted("c"), 5))
        .isEqualTo(syntheticKey(decoding, debezium.formatted("c"), 6))
        .isEqualTo("edb46862-e67b-3d54-b4b3-c2e901d6007e");
    assertThat(syntheticKey(decoding, debezium.formatted("r"), 5))
        .isNotEqualTo(syntheticKey(decoding, debezium.formatted("r"), 6))
        .isEqualTo("f1a826a6-6ec8-3742-a326-5578104e2f4a");
    assertThatThrownBy(() -> decoding.rows(debezium.formatted("u")))
        .hasMessageContaining("synthetic key cannot say which");
  }

  private static String syntheticKey(Decoding decoding, String event, long offset) {
    return decoding.changes(Decoding.record(null, event, offset)).get(0).values()[0].getString();
  }

  private Decoding withSession() throws IOException {
    Path byDatabase =
        Files.writeString(
            folder.resolve("context.json"),
            "{\"SchemaToShardId\":{\"db1\":\"by-database\",\"db2\":\"outranked\"}}");
    Path byStream =
        Files.writeString(
            folder.resolve("source.json"),
            "shardConfigs = [{streamId = s, dbName = db2, logicalShardId = by-stream}] # HOCON");
    return new Decoding(
            table("u", "*shard STRING(20)", "*k INT64"),
            table("log", "*synth_id STRING(50)", "a INT64"),
            table("later", "*id INT64", "a INT64"))
        .with(
            "mapping.session.file",
            Files.writeString(folder.resolve("session.json"), SESSION).toString())
        .with("mapping.shards.file", byDatabase + "," + byStream);
  }

  private static String event(String database, String table) {
    return """
        {"id":1,"a":2,"_metadata_schema":"%s","_metadata_table":"%s","_metadata_uuid":"u1",\
        "_metadata_timestamp":1,"_metadata_source_type":"mysql",\
        "_metadata_stream":"projects/p/locations/l/streams/s"}"""
        .formatted(database, table);
  }
}
