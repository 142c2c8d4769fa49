package dev.spanline.it.source;

import static dev.spanline.it.TestEnvironment.uniqueName;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import dev.spanline.it.TestEnvironment;
import dev.spanline.it.bigquery.Warehouse;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sandbox.spanner.scripted.ScriptedDatabase;
import dev.spanline.sandbox.spanner.scripted.ScriptedSpanner;
import dev.spanline.sandbox.spanner.scripted.ScriptedStream;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.WorkerOptions;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The scripted server is a faithful enough peer for a connector that was not written for it. */
@Tag("long")
class DebeziumPeerIT {
  @AutoClose private final ScriptedSpanner spanner = ScriptedSpanner.start();

  @AutoClose
  private final ConnectCluster cluster =
      TestEnvironment.get().startConnect(WorkerOptions.ONE_WORKER.withPlugin("debezium-spanner"));

  @Test
  void debeziumReadsBothDialectsThroughASplitAMergeAndAMove() {
    try (Reading googleSql =
            new Reading(
                Dialect.GOOGLE_STANDARD_SQL,
                Workload.CREATE_TABLE,
                Workload.CREATE_STREAM
                    + " OPTIONS (value_capture_type = 'NEW_ROW_AND_OLD_VALUES')");
        Reading postgreSql =
            new Reading(
                Dialect.POSTGRESQL,
                "CREATE TABLE accounts (id bigint PRIMARY KEY, version bigint, owner varchar)",
                Workload.CREATE_STREAM + " WITH (value_capture_type = 'NEW_ROW_AND_OLD_VALUES')")) {
      googleSql.audit().assertAtLeastOnceInOrder();
      postgreSql.audit().assertAtLeastOnceInOrder();
    }
  }

  @Test
  void bothSinksFollowDebeziumsEvents() {
    String name = uniqueName("debezium");
    ScriptedDatabase database =
        spanner.createDatabase(
            Dialect.GOOGLE_STANDARD_SQL,
            Workload.CREATE_TABLE,
            Workload.CREATE_STREAM + " OPTIONS (value_capture_type = 'NEW_ROW')");
    Workload workload = Workload.on(database, 40, 0);
    Map<String, String> source = settings(database, database.now());
    source.remove("value.converter.schemas.enable");
    workload.write(100);
    database.stream(Workload.STREAM).split(database.stream(Workload.STREAM).partitions().get(0));
    workload.write(100);
    List<String> expected =
        workload.existingRows().stream().map(row -> row.id() + " " + row.version()).toList();

    try (TestDatabase target = TestEnvironment.get().spanner().createDatabase();
        Warehouse warehouse = new Warehouse()) {
      Map<String, String> toSpanner = target.settings();
      toSpanner.putAll(
          Map.of(
              "connector.class",
              "dev.spanline.sink.SpannerShadowSinkConnector",
              "topics",
              name + "." + Workload.TABLE,
              "target.tables.create",
              "true"));
      Map<String, String> toBigQuery = warehouse.sinkSettings(name + "\\..*");
      toBigQuery.putAll(
          Map.of("write.mode", "current_state", "value.converter.schemas.enable", "true"));
      cluster.create(name, source);

      cluster
          .create(name + "-spanner", toSpanner)
          .await(
              "the last versions",
              () ->
                  target.tables().contains(Workload.TABLE)
                      && Set.copyOf(expected)
                          .equals(
                              target.query("SELECT id, version FROM " + Workload.TABLE).stream()
                                  .map(row -> row.get("id") + " " + row.get("version"))
                                  .collect(toSet())));
      cluster
          .create(name + "-bigquery", toBigQuery)
          .await(
              "the last versions",
              () ->
                  Set.copyOf(expected)
                      .equals(Set.copyOf(warehouse.select(Workload.TABLE, "id", "version"))));
      assertThat(expected).isNotEmpty();
    }
  }

  private final class Reading implements AutoCloseable {
    private final String name = uniqueName("debezium");
    private final Tail<Published> tail =
        new Tail<>(name + "." + Workload.TABLE, 1, value -> Published.of(Tail.json(value)));
    private final Workload workload;
    private final Connector connector;

    Reading(Dialect dialect, String... ddl) {
      ScriptedDatabase database = spanner.createDatabase(dialect, ddl);
      database.chunkResultsAt(200);
      ScriptedStream stream = database.stream(Workload.STREAM);
      workload = Workload.on(database, 40, 0);
      Instant start = database.now();
      workload.write(50);
      List<String> halves = stream.split(stream.partitions().get(0));
      workload.write(50);
      String merged = stream.merge(halves.get(0), halves.get(1));
      workload.write(50);
      stream.move(merged);
      workload.write(50);
      connector = cluster.create(name, settings(database, start));
    }

    Audit audit() {
      List<Change> committed = workload.committed();
      connector.await(
          "every change", () -> new Audit(committed, tail.read(), false).lost.isEmpty());
      return new Audit(committed, tail.read(), false);
    }

    @Override
    public void close() {
      tail.close();
    }
  }

  private Map<String, String> settings(ScriptedDatabase database, Instant start) {
    Map<String, String> settings = new HashMap<>();
    settings.put("connector.class", "io.debezium.connector.spanner.SpannerConnector");
    settings.put("gcp.spanner.project.id", database.id().getInstanceId().getProject());
    settings.put("gcp.spanner.instance.id", database.id().getInstanceId().getInstance());
    settings.put("gcp.spanner.database.id", database.id().getDatabase());
    settings.put("gcp.spanner.change.stream", Workload.STREAM);
    settings.put("gcp.spanner.emulator.host", "http://" + spanner.address());
    settings.put("gcp.spanner.start.time", start.toString());
    settings.put("heartbeat.interval.ms", "1000");
    settings.put("tasks.max", "1");
    settings.put("tasks.min", "1");
    settings.put(
        "connector.spanner.sync.kafka.bootstrap.servers",
        TestEnvironment.get().topics().bootstrapServers());
    settings.put("value.converter", Pipeline.JSON_CONVERTER);
    settings.put("value.converter.schemas.enable", "false");
    return settings;
  }
}
