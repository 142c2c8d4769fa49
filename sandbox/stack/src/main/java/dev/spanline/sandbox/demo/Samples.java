package dev.spanline.sandbox.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.cloud.spanner.Dialect;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sandbox.stack.Checkout;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The connectors of {@code config/}, and the databases, dataset, bucket and topic that they name.
 */
public final class Samples {
  static final String EVENTS_TOPIC = "datastream-events";

  static final String DATASET = "shop";
  public static final String BUCKET = "my-bucket";

  private static final List<String> SOURCE_THEN_SINKS =
      List.of(
          "spanner-source.json",
          "datastream-source.json",
          "bigquery-sink.json",
          "spanner-sink.json",
          "spanner-sink-separate-shadow.json");

  final Environment environment;
  final TestDatabase shop;
  final TestDatabase target;
  final TestDatabase targetWithoutShadows;
  final TestDatabase shadows;

  private final List<Connector> connectors = new ArrayList<>();

  /** Creates what the connectors need, and deploys none of them. */
  public Samples(Environment environment) {
    this.environment = environment;
    shop = database(environment, "shop");
    target = database(environment, "target");
    targetWithoutShadows = database(environment, "target-separate");
    shadows = database(environment, "shadows");
    environment.bigQuery().createDataset(DATASET);
    environment.storage().bucket(BUCKET);
    environment.topics().create(EVENTS_TOPIC, 2);
  }

  /** By file name, with this environment's converter and addresses. */
  public Map<String, SampleConfig> configs() {
    Map<String, SampleConfig> configs = new LinkedHashMap<>();
    SOURCE_THEN_SINKS.forEach(file -> configs.put(file, SampleConfig.read(file).in(environment)));
    return configs;
  }

  public void deploy(Narrator narrator) {
    configs()
        .forEach(
            (file, sample) -> {
              deploy(sample.name(), sample.config());
              narrator.say("POST /connectors  config/" + file);
            });
    connectors.forEach(Connector::awaitRunning);
    // The source reads from the moment of its first start, which is fixed once it has an offset.
    Connector source = connectors.get(0);
    source.await(
        "its first offset", () -> !source.call("GET", "/offsets", null).path("offsets").isEmpty());
  }

  Connector deploy(String name, Map<String, String> settings) {
    Connector connector = environment.connect().create(name, settings);
    connectors.add(connector);
    return connector;
  }

  public void requireHealthy() {
    connectors.forEach(Connector::requireHealthy);
  }

  private static TestDatabase database(Environment environment, String name) {
    try {
      ObjectMapper json = new ObjectMapper();
      JsonNode all =
          json.readTree(Checkout.root().resolve("sandbox/sample-databases.json").toFile());
      String[] ddl = json.treeToValue(all.path(name), String[].class);
      return environment.spanner().createNamedDatabase(name, Dialect.GOOGLE_STANDARD_SQL, ddl);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
