package dev.spanline.it.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import com.google.cloud.spanner.Mutation;
import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.Environment;
import dev.spanline.tools.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that are legal but unusual, through Avro into both sinks, and then {@code verify}. */
class UnusualTablesIT {
  private static final String STREAM = "CREATE CHANGE STREAM changes FOR ALL";

  private final Environment environment = TestEnvironment.get();
  private final String prefix = TestEnvironment.uniqueName("odd");
  private final String dataset = environment.bigQuery().createDataset();
  @TempDir Path folder;

  @Test
  void namesThatNeitherKafkaNorAvroAllows() throws IOException {
    String table =
        "CREATE TABLE \"my table\" (\"my id\" bigint PRIMARY KEY, \"first name\" text, other text, \"Email\" text)";
    try (TestDatabase original =
            environment.spanner().createDatabase(Dialect.POSTGRESQL, table, STREAM);
        TestDatabase copy = environment.spanner().createDatabase(Dialect.POSTGRESQL, table)) {
      Instant inserted =
          original.dml(
              "INSERT INTO \"my table\" (\"my id\", \"first name\", other, \"Email\") VALUES (1, 'Ada', 'a', 'ada@example.test')");
      original.dml("UPDATE \"my table\" SET other = 'b' WHERE \"my id\" = 1");
      String select = "SELECT \"first name\", other, \"Email\" FROM \"my table\"";

      List<Map<String, Object>> rows = replicate(original, inserted, copy, "my table", select, "b");

      assertThat(copy.query(select))
          .singleElement()
          .satisfies(
              row ->
                  assertThat(row).containsEntry("first name", "Ada").containsEntry("Email", null));
      assertThat(rows)
          .singleElement()
          .satisfies(
              row ->
                  assertThat(row)
                      .containsEntry("first name", "Ada")
                      .containsKey("my id")
                      .doesNotContainKey("Email"));
    }
  }

  @Test
  void aTableWithNoKeyColumns() throws IOException {
    String table =
        "CREATE TABLE One (Kept STRING(9), Other STRING(9), Email STRING(9)) PRIMARY KEY ()";
    try (TestDatabase original = environment.spanner().createDatabase(table, STREAM);
        TestDatabase copy = environment.spanner().createDatabase(table)) {
      Instant inserted = original.dml("INSERT INTO One (Kept, Other) VALUES ('old', 'old')");
      original.dml("DELETE FROM One WHERE true");
      original.dml("INSERT INTO One (Kept, Other) VALUES ('x', 'a')");
      original.write(Mutation.newUpdateBuilder("One").set("Other").to("b").build());
      String select = "SELECT Kept, Other FROM One";

      List<Map<String, Object>> rows = replicate(original, inserted, copy, "One", select, "b");

      assertThat(copy.query(select)).containsExactly(Map.of("Kept", "x", "Other", "b"));
      assertThat(rows).singleElement().satisfies(row -> assertThat(row).containsEntry("Kept", "x"));
    }
  }

  /** Snapshots and streams until both sinks have the value {@code last}; gives BigQuery's rows. */
  private List<Map<String, Object>> replicate(
      TestDatabase original,
      Instant snapshotAt,
      TestDatabase copy,
      String table,
      String select,
      String last)
      throws IOException {
    String topic = prefix + "." + table.replace(' ', '_');
    environment.topics().create(topic, 1);
    Map<String, String> reading =
        settings(original.settings(), "source.SpannerChangeStreamConnector");
    reading.putAll(
        Map.of(
            "spanner.change.stream",
            "CHANGES",
            "topic.prefix",
            prefix,
            "start.timestamp",
            snapshotAt.plusNanos(1).toString(),
            "snapshot.mode",
            "initial",
            "field.name.adjustment.mode",
            "avro",
            "column.exclude.list",
            "email",
            "filters.strict",
            "true"));
    Map<String, String> copying = settings(copy.settings(), "sink.SpannerShadowSinkConnector");
    copying.put("topics", topic);
    Map<String, String> loading =
        settings(
            environment.bigQuery().settings(dataset), "bigquery.BigQueryEvolvingSinkConnector");
    loading.putAll(Map.of("topics", topic, "write.mode", "current_state"));
    Supplier<List<Map<String, Object>>> loaded = () -> environment.bigQuery().rows(dataset, table);

    try (Connector source = environment.connect().deploy(prefix, reading);
        Connector spanner = environment.connect().deploy(prefix + "-spanner", copying);
        Connector bigQuery = environment.connect().deploy(prefix + "-bigquery", loading)) {
      spanner.await(
          "the copy",
          () -> {
            source.requireHealthy();
            return copy.query(select).stream().anyMatch(row -> row.containsValue(last));
          });
      bigQuery.await(
          "the current state",
          () -> loaded.get().stream().anyMatch(row -> row.containsValue(last)));
      assertVerifies(source, spanner);
      assertVerifies(source, bigQuery);
    }
    return loaded.get();
  }

  private Map<String, String> settings(Map<String, String> address, String connector) {
    Map<String, String> settings = new HashMap<>(address);
    settings.putAll(environment.avro().converterSettings());
    settings.put("connector.class", "dev.spanline." + connector);
    return settings;
  }

  private void assertVerifies(Connector source, Connector sink) throws IOException {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    int exit =
        Main.commandLine()
            .setOut(writer)
            .setErr(writer)
            .execute("verify", file(source), file(sink), "--settle-seconds", "0");

    assertThat(output.toString()).contains("1 rows", "Tables compared: 1. Wrong rows: 0.");
    assertThat(exit).isZero();
  }

  private String file(Connector connector) throws IOException {
    String json = connector.call("GET", "", null).toString();
    return Files.writeString(folder.resolve(connector.name() + ".json"), json).toString();
  }
}
