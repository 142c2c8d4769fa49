package dev.spanline.it.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.cloud.spanner.Dialect;
import dev.spanline.it.TestEnvironment;
import dev.spanline.it.bigquery.Warehouse;
import dev.spanline.it.migration.Server.Product;
import dev.spanline.sandbox.demo.SampleConfig;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.Resources;
import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Environment;
import dev.spanline.sandbox.stack.WorkerOptions;
import dev.spanline.tools.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Debezium and both sinks in a worker of their own, set up from the samples in {@code config/}. */
final class Migration implements AutoCloseable {
  /** What a command printed. */
  record Output(int exit, String text) {}

  /** One sink. {@code rows} reads a table of its copy. */
  record Copy(
      String name,
      Map<String, String> settings,
      Function<String, List<Map<String, Object>>> rows) {}

  final String prefix = TestEnvironment.uniqueName("m");
  final Map<String, String> debezium;
  final TestDatabase target;
  final Copy spanner;
  final Copy bigQuery;

  private final Environment environment = TestEnvironment.get();
  private final Resources resources = new Resources();
  private final Path folder = resources.temporaryFolder();
  private final Server server;
  private final Product product;
  private ConnectCluster cluster;
  private int histories;

  Migration(Product product, Server server, Dialect dialect) {
    this.product = product;
    this.server = server;
    debezium = new TreeMap<>(SampleConfig.read(product.debezium() + ".json").config());
    debezium.putAll(
        Map.of(
            "topic.prefix",
            prefix,
            "database.hostname",
            Loopback.HOST,
            "database.port",
            server.port(),
            "poll.interval.ms",
            "50",
            "topic.creation.default.partitions",
            "2",
            "topic.creation.default.replication.factor",
            "1"));
    debezium.replace(
        "schema.history.internal.kafka.bootstrap.servers", environment.topics().bootstrapServers());
    debezium.replace("schema.history.internal.kafka.topic", prefix + "-history");

    target = resources.add(environment.spanner().createDatabase(dialect));
    Map<String, String> sample =
        new TreeMap<>(SampleConfig.read("spanner-sink-from-debezium.json").config());
    sample.putAll(
        Map.of(
            "topics.regex",
            prefix + "\\.shop\\.(?!signals).+",
            "consumer.override.metadata.max.age.ms",
            "500"));
    spanner =
        copy(
            "spanner",
            sample,
            target.settings(),
            table ->
                target.tables().contains(table)
                    ? target.query("SELECT * FROM " + table)
                    : List.of());

    Warehouse warehouse = resources.add(new Warehouse());
    sample.keySet().removeIf(key -> key.matches("(spanner|target)\\..*"));
    bigQuery =
        copy(
            "bigquery",
            sample,
            warehouse.sinkSettings(prefix + "\\.shop\\.(?!signals|journal).+"),
            table -> warehouse.rows(product == Product.POSTGRES ? "shop__" + table : table));
    bigQuery.settings().remove("value.converter.schemas.enable");
    bigQuery.settings().put("write.mode", "current_state");
  }

  List<Copy> copies() {
    return List.of(spanner, bigQuery);
  }

  void useAvro() {
    for (Map<String, String> settings :
        List.of(debezium, spanner.settings(), bigQuery.settings())) {
      settings.remove("value.converter.replace.null.with.default");
      settings.putAll(environment.avro().converterSettings());
    }
  }

  void useShadowDatabase() {
    TestDatabase shadows = resources.add(environment.spanner().createDatabase(target.dialect()));
    spanner
        .settings()
        .putAll(
            Map.of(
                "shadow.instance.id",
                shadows.instanceName(),
                "shadow.database.id",
                shadows.name()));
  }

  void deploy() {
    cluster =
        resources.add(
            environment.startConnect(WorkerOptions.ONE_WORKER.withPlugin(product.debezium())));
    cluster.create(prefix, debezium);
    copies().forEach(copy -> cluster.create(copy.name(), copy.settings()));
  }

  void reconfigure(Copy copy) {
    cluster.connector(copy.name()).reconfigure(copy.settings());
  }

  String workerLog() {
    return cluster.worker(0).log();
  }

  void killWorker() {
    cluster.worker(0).restart();
  }

  void stopDebezium() {
    cluster.connector(prefix).stop();
  }

  /** Goes on where it stopped, at whichever server is now the primary. */
  void resumeDebezium() {
    debezium.put("database.port", server.port());
    cluster.connector(prefix).reconfigure(debezium);
    cluster.connector(prefix).resume();
  }

  /** Forgets where it stopped. */
  void restartDebezium(String snapshotMode) {
    cluster.connector(prefix).call("DELETE", "/offsets", null);
    debezium.replace("schema.history.internal.kafka.topic", prefix + "-history" + ++histories);
    debezium.put("snapshot.mode", snapshotMode);

    resumeDebezium();
  }

  JsonNode storedOffset() {
    return cluster.connector(prefix).call("GET", "/offsets", null).at("/offsets/0/offset");
  }

  boolean isPastSnapshot() {
    JsonNode offset = storedOffset();
    return offset.isObject() && !offset.has("snapshot");
  }

  int countEvents(String table) {
    return environment.topics().read(topic(table)).size();
  }

  /** Waits until both copies of a table hold the value, and the sinks have committed all else. */
  void awaitArrival(String table, String column, String value) {
    for (Copy copy : copies()) {
      await(
          value + " in " + copy.name(),
          () -> copy.rows().apply(table).stream().anyMatch(row -> value.equals(row.get(column))));
    }
    for (Copy copy : copies()) {
      await(
          copy.name() + " to drain",
          () ->
              environment.topics().names().stream()
                  .filter(topic -> topic.matches(copy.settings().get("topics.regex")))
                  .allMatch(topic -> environment.topics().isDrainedBy(copy.name(), topic)));
    }
  }

  /** Fails at once if a connector does. */
  void await(String what, BooleanSupplier condition) {
    try {
      cluster
          .connector(prefix)
          .await(
              what,
              () -> {
                copies().forEach(copy -> cluster.connector(copy.name()).requireHealthy());
                return condition.getAsBoolean();
              });
    } catch (SandboxException e) {
      List<String> log =
          cluster
              .worker(0)
              .log()
              .lines()
              .filter(line -> line.matches(".*(WARN|ERROR|Caused by).*"))
              .toList();
      throw new AssertionError(
          String.join("\n", log.subList(Math.max(0, log.size() - 20), log.size())), e);
    }
  }

  /** The messages of a sink's dead letters, by table. */
  Map<String, List<String>> deadLetters(Copy copy) {
    return environment.topics().read(copy.name() + "-dead").stream()
        .collect(
            groupingBy(
                letter -> header(letter, "topic").replace(topic(""), ""),
                Collectors.mapping(
                    letter -> header(letter, "exception.message"), Collectors.toList())));
  }

  Output check() {
    return run(
        "check",
        file(prefix, debezium),
        file(spanner.name(), spanner.settings()),
        file(bigQuery.name(), bigQuery.settings()));
  }

  Output verify(Copy copy, String... options) {
    return run(
        Stream.concat(
                Stream.of(
                    "verify",
                    file(prefix, debezium),
                    file(copy.name(), copy.settings()),
                    "--settle-seconds",
                    "0"),
                Stream.of(options))
            .toArray(String[]::new));
  }

  @Override
  public void close() {
    resources.close();
  }

  private String topic(String table) {
    return prefix + ".shop." + table;
  }

  private Copy copy(
      String kind,
      Map<String, String> sample,
      Map<String, String> address,
      Function<String, List<Map<String, Object>>> rows) {
    Map<String, String> settings = new TreeMap<>(sample);
    settings.putAll(address);
    settings.put("errors.deadletterqueue.topic.name", prefix + "-" + kind + "-dead");
    return new Copy(prefix + "-" + kind, settings, rows);
  }

  private static String header(ConsumerRecord<byte[], byte[]> letter, String name) {
    return new String(letter.headers().lastHeader("__connect.errors." + name).value(), UTF_8);
  }

  private String file(String name, Map<String, String> settings) {
    new SampleConfig(name, settings).writeTo(folder);
    return folder.resolve(name + ".json").toString();
  }

  private static Output run(String... arguments) {
    StringWriter text = new StringWriter();
    PrintWriter writer = new PrintWriter(text, true);
    return new Output(
        Main.commandLine().setOut(writer).setErr(writer).execute(arguments), text.toString());
  }
}
