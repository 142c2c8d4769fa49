package dev.spanline.it.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.demo.SampleConfig;
import dev.spanline.sandbox.process.Resources;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.Environment;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The connectors on one cluster: Spanner to BigQuery and to a second database. */
final class BothPipelines implements AutoCloseable {
  private static final String STRINGS = "org.apache.kafka.connect.storage.StringConverter";
  private static final String TABLE =
      "CREATE TABLE items (id INT64 NOT NULL, label STRING(MAX)) PRIMARY KEY (id)";

  private final Environment environment = TestEnvironment.get();
  private final String prefix = TestEnvironment.uniqueName("all");
  private final Resources resources = new Resources();
  private final TestDatabase origin =
      resources.add(
          environment.spanner().createDatabase(TABLE, "CREATE CHANGE STREAM shop_changes FOR ALL"));
  private final TestDatabase copy = resources.add(environment.spanner().createDatabase(TABLE));
  private final String dataset = environment.bigQuery().createDataset();

  private final Map<String, String> overrides;
  private final Map<String, String> forSinks = new HashMap<>(Map.of("topics", prefix + ".items"));
  private final Map<String, String> forSpannerSink = new HashMap<>();

  BothPipelines() {
    this(Map.of());
  }

  /** {@code overrides} are settings for all connectors. */
  BothPipelines(Map<String, String> overrides) {
    this.overrides = overrides;
  }

  /** Gives both sinks a watermark, and the Spanner sink whole transactions. */
  BothPipelines consistent() {
    forSinks.putAll(
        Map.of(
            "watermark.sources",
            prefix,
            "watermark.kafka.bootstrap.servers",
            environment.topics().bootstrapServers()));
    forSpannerSink.putAll(
        Map.of("apply.mode", "transactions", "apply.partial.transactions", "allow"));
    return this;
  }

  /** Deploys the Datastream source too, and checks that it publishes a file. */
  void followABucket(ConnectCluster cluster) {
    environment
        .storage()
        .put("all", prefix + "/a.jsonl", "{\"_metadata_table\":\"t\"}".getBytes(UTF_8));
    deploy(
            cluster,
            "datastream-source",
            Map.of("datastream.path", "gs://all/" + prefix),
            Map.of(
                "topic", prefix + "-events", "key.converter", STRINGS, "value.converter", STRINGS))
        .await("the file's event", () -> environment.topics().read(prefix + "-events").size() == 1);
  }

  /** Only after {@link #consistent}. */
  void awaitView(Connector sink) {
    sink.await(
        "the row in its view",
        () ->
            environment.bigQuery().query("SELECT id FROM " + dataset + ".items_consistent").size()
                == 1);
  }

  /** Deploys the samples under names of their own, and checks that a row reaches both sinks. */
  List<Connector> carryARow(ConnectCluster cluster) {
    Instant written = insert(1);
    environment.topics().create(prefix + ".items", 1);
    forSpannerSink.putAll(forSinks);
    List<Connector> connectors =
        List.of(
            deploy(
                cluster,
                "spanner-source",
                origin.settings(),
                Map.of("topic.prefix", prefix, "start.timestamp", written.toString())),
            deploy(cluster, "bigquery-sink", environment.bigQuery().settings(dataset), forSinks),
            deploy(cluster, "spanner-sink", copy.settings(), forSpannerSink));

    awaitRows(connectors, 1);
    assertThat(changelog().get(0)).containsEntry("label", "first");
    assertThat(copy.query("SELECT * FROM items"))
        .containsExactly(Map.of("id", "1", "label", "first"));
    return connectors;
  }

  Instant insert(int id) {
    return origin.dml("INSERT INTO items (id, label) VALUES (" + id + ", 'first')");
  }

  /** How many records the source has published. */
  int published() {
    return environment.topics().read(prefix + ".items").size();
  }

  void awaitRows(List<Connector> connectors, int count) {
    connectors
        .get(0)
        .await(
            "the rows at both sinks",
            () -> {
              connectors.forEach(Connector::requireHealthy);
              return changelog().stream().map(row -> row.get("id")).distinct().count() == count
                  && copy.query("SELECT id FROM items").size() == count;
            });
  }

  @Override
  public void close() {
    resources.close();
  }

  private List<Map<String, Object>> changelog() {
    return environment.bigQuery().rows(dataset, "items_changelog");
  }

  private Connector deploy(
      ConnectCluster cluster, String sample, Map<String, String> place, Map<String, String> more) {
    Map<String, String> settings =
        new HashMap<>(SampleConfig.read(sample + ".json").in(environment).config());
    settings.remove("topics.regex");
    settings.putAll(environment.avro().converterSettings());
    settings.putAll(place);
    settings.putAll(more);
    settings.putAll(overrides);
    settings.put("tasks.max", "1");
    return resources.add(cluster.create(prefix + "-" + sample, settings));
  }
}
