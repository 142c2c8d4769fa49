package dev.spanline.it.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.cloud.spanner.Dialect;
import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.bigquery.BigQueryStandIn;
import dev.spanline.sandbox.demo.SampleConfig;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.Resources;
import dev.spanline.sandbox.process.Waiting;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sandbox.spanner.scripted.Call;
import dev.spanline.sandbox.spanner.scripted.Fault;
import dev.spanline.sandbox.spanner.scripted.ScriptedDatabase;
import dev.spanline.sandbox.spanner.scripted.ScriptedSpanner;
import dev.spanline.sandbox.stack.BigQueryProject;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.Environment;
import dev.spanline.sandbox.stack.Topics;
import dev.spanline.sandbox.stack.WorkerOptions;
import dev.spanline.tools.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each thing that goes wrong while Connect says RUNNING, in a real worker. */
class StatusIT {
  private static final String METRICS = Loopback.address(Loopback.freePort());
  private static final String STRINGS = "org.apache.kafka.connect.storage.StringConverter";
  private static final String PARENT = "CREATE TABLE p (id INT64) PRIMARY KEY (id)";
  private static final String CHILD =
      "CREATE TABLE c (id INT64, n INT64) PRIMARY KEY (id), INTERLEAVE IN PARENT p";
  private static ConnectCluster cluster;

  private final Environment environment = TestEnvironment.get();
  private final Topics topics = environment.topics();
  private final String name = TestEnvironment.uniqueName("status");
  private final Resources resources = new Resources();

  private record Run(int exitCode, String output) {
    /** The lines about one connector. */
    String of(String connector) {
      return output.replaceFirst(
          "(?s).*?(\\S+ +" + connector + " [^\\n]*(\\n    [^\\n]*)*).*", "$1");
    }
  }

  @BeforeAll
  static void startWorker() {
    cluster = TestEnvironment.get().startConnect(WorkerOptions.ONE_WORKER.withMetrics(METRICS));
  }

  @AfterAll
  static void stopWorker() {
    cluster.close();
  }

  @AfterEach
  void deleteConnectors() {
    resources.close();
  }

  @Test
  void aMigrationFromABucketIsHealthyAndThenReadyForCutover() throws IOException {
    environment.storage().put("status", name + "/a.jsonl", event("p", 1, 1).getBytes(UTF_8));
    topics.create(name, 1);
    deploy(
        "files",
        "datastream-source",
        Map.of("datastream.path", "gs://status/" + name, "topic", name));
    Connector sink = deploy("sink", "spanner-sink", with(database().settings(), "topics", name));
    sink.await("the event", () -> topics.countCommittedBy(sink.name()) == 1);

    Run early = run("--stall-seconds", "600");
    assertThat(early.exitCode).as(early.output).isZero();
    assertThat(early.output)
        .contains("caught up", "not ready", "stop writes", "only the metrics", "Healthy.");

    Run ready =
        Waiting.lastOf(
            Waiting.LIMIT,
            () -> run("--stall-seconds", "1", "--json", "--metrics", METRICS),
            run -> run.output.contains("\"ready\":true"));
    JsonNode connectors = new ObjectMapper().readTree(ready.output).path("connectors");
    assertThat(connectors.findValuesAsText("healthy")).containsExactly("true", "true");
    assertThat(connectors.get(0).path("files_waiting").asInt(-1)).isZero();
    assertThat(connectors.get(1).at("/cutover/ready").asBoolean()).isTrue();
  }

  @Test
  void namesWhatIsWrongWithEachSink() {
    Map<String, String> target = database().settings();
    Connector paused = sinkOn("paused", target);
    paused.call("PUT", "/pause", null);
    Connector failed =
        sinkOn("failed", with(target, "errors.tolerance", "none"), event("absent", 1, 1));
    Connector letters = sinkOn("letters", target, event("absent", 1, 1), event("absent", 2, 2));
    Connector waiting =
        sinkOn(
            "waiting",
            database().settings(),
            event("p", 1, 1),
            event("p", 1, 1).replace("uuid-", "other-"),
            event("c", 2, 2));
    deploy(
        "typo",
        "spanner-sink",
        with(with(target, "topics", ""), "topics.regex", name + "-pausd.*"));
    topics.create(name + "-late.a", 1);
    Connector late =
        deploy(
            "late",
            "spanner-sink",
            with(with(target, "topics", ""), "topics.regex", name + "-late.*"));
    topics.sendText(name + "-late.a", List.of(event("p", 1, 1)));
    late.await("its first topic", () -> topics.isDrainedBy(late.name(), name + "-late.a"));
    topics.create(name + "-late.b", 1);
    topics.sendText(name + "-late.b", List.of(event("p", 2, 2)));
    failed.awaitFailure();
    letters.await("dead letters", () -> topics.countCommittedBy(letters.name()) == 2);
    waiting.await("the tie", () -> topics.countCommittedBy(waiting.name()) == 2);

    Run run = run("--stall-seconds", "2", "--metrics", METRICS);

    assertThat(run.exitCode).isOne();
    assertThat(run.of(paused.name()))
        .startsWith("PROBLEM")
        .contains("It is paused", "/resume", "have never had a record");
    assertThat(run.of(failed.name()))
        .contains("Failed: task 0. The record at offset 0", "has no table absent", "/restart")
        .doesNotContain("Exception");
    assertThat(run.of(letters.name()))
        .contains("RUNNING", "Pending: 2 dead letters", "has no table absent", "spanline replay");
    assertThat(run.of(waiting.name()))
        .contains(
            "1 record unread",
            "stood still",
            "Waiting for a parent, a unique value or DDL: 1 event",
            "Skipped as tied");
    assertThat(run.of(name + "-typo"))
        .contains("matches no topic", "The nearest topics are " + name + "-paused");
    assertThat(run.of(late.name()))
        .contains("No task reads " + name + "-late.b-0", "metadata.max.age.ms");
    assertThat(run.output).doesNotContain(": ready").endsWith("Not healthy.\n");
  }

  @Test
  void namesTheServiceThatIsDown() {
    ScriptedSpanner spanner = ScriptedSpanner.start();
    ScriptedDatabase origin =
        spanner.createDatabase(
            Dialect.GOOGLE_STANDARD_SQL,
            "CREATE TABLE t (id INT64) PRIMARY KEY (id)",
            "CREATE CHANGE STREAM shop_changes FOR ALL");
    BigQueryStandIn standIn = BigQueryStandIn.start(0, 0, Duration.ZERO);
    BigQueryProject bigQuery = BigQueryProject.onStandIn(standIn.restPort(), standIn.grpcPort());
    Map<String, String> settings = with(origin.settings(), "topic.prefix", name);
    settings.putAll(Map.of("progress.interval.ms", "200", "heartbeat.interval.ms", "200"));
    Connector source = deploy("source", "spanner-source", settings);
    Map<String, String> sinkSettings =
        with(bigQuery.settings(bigQuery.createDataset()), "topics.regex", name);
    sinkSettings.putAll(Map.of("key.converter", STRINGS, "value.converter", STRINGS));
    topics.create(name, 1);
    Connector sink = deploy("sink", "bigquery-sink", sinkSettings);
    Run healthy = Waiting.lastOf(Waiting.LIMIT, this::run, run -> run.output.contains(" ago"));
    assertThat(healthy.exitCode).as(healthy.output).isZero();

    spanner.close();
    standIn.close();
    topics.sendText(name, List.of("a row"));
    source.await(
        "its watermark to age",
        () ->
            run("--stall-seconds", "1", "--watch", "--json")
                .output
                .matches("(?s).*?\"behind_seconds\":([6-9]|\\d\\d)\\D.*"));
    Run run = run("--stall-seconds", "1", "--metrics", METRICS);

    assertThat(run.exitCode).isOne();
    assertThat(run.of(source.name()))
        .contains(
            "RUNNING",
            "Its watermark has not moved",
            "The worker finds",
            origin.settings().get("spanner.emulator.host"));
    assertThat(run.of(sink.name()))
        .contains(
            "RUNNING",
            "stood still",
            "Retrying calls to BigQuery that failed: 1 table",
            Loopback.address(standIn.restPort()));
  }

  @Test
  void namesAnOpenTransactionThatHidesRecords() {
    Connector sink = sinkOn("sink", database().settings());
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", topics.bootstrapServers(), "transactional.id", name),
            new StringSerializer(),
            new StringSerializer())) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(sink.name(), event("p", 1, 1)));
      producer.flush();

      assertThat(run("--stall-seconds", "1").output)
          .contains(
              "An open Kafka transaction hides the records of " + sink.name(),
              "not ready",
              "Not healthy.");
      producer.abortTransaction();
    }
    Run aborted =
        Waiting.lastOf(
            Waiting.LIMIT,
            () -> run("--stall-seconds", "1"),
            run -> run.output.contains(": ready"));
    assertThat(aborted.output).contains("caught up", "Not checked: its source", "Healthy.");
  }

  @Test
  void showsASnapshotsProgress() {
    ScriptedSpanner spanner = resources.add(ScriptedSpanner.start());
    ScriptedDatabase origin =
        spanner.createDatabase(
            Dialect.GOOGLE_STANDARD_SQL,
            "CREATE TABLE users (id INT64) PRIMARY KEY (id)",
            "CREATE CHANGE STREAM shop_changes FOR ALL");
    origin.inject(Fault.hang().on(Call.Kind.READ).always());
    deploy(
        "source",
        "spanner-source",
        with(with(origin.settings(), "topic.prefix", name), "snapshot.mode", "initial"));

    Run run =
        Waiting.lastOf(
            Waiting.LIMIT,
            () -> run("--watch", "--metrics", METRICS),
            one -> one.output.contains("snapshot"));

    assertThat(run.output).contains("snapshot: 1 range left in users, 0 rows read");
  }

  @Test
  void aClusterThatCannotBeAskedIsNotHealthy() {
    Run run = run("--metrics", Loopback.address(Loopback.freePort()));

    assertThat(run.exitCode).isOne();
    assertThat(run.output).contains("does not answer. Check --metrics");
  }

  private TestDatabase database() {
    return resources.add(environment.spanner().createDatabase(PARENT, CHILD));
  }

  private static String event(String table, int id, int position) {
    return """
        {"uuid":"uuid-%3$d","source_timestamp":"2026-03-14T09:00:00Z","read_method":"mysql-cdc-binlog",\
        "source_metadata":{"database":"d","table":"%1$s","primary_keys":["id"],"log_file":"bin.000001",\
        "log_position":%3$d,"change_type":"INSERT"},"payload":{"id":%2$d}}"""
        .formatted(table, id, position);
  }

  private static Map<String, String> with(Map<String, String> settings, String key, String value) {
    Map<String, String> more = new HashMap<>(settings);
    more.put(key, value);
    return more;
  }

  private Connector sinkOn(String role, Map<String, String> settings, String... events) {
    topics.create(name + "-" + role, 1);
    Connector sink = deploy(role, "spanner-sink", with(settings, "topics", name + "-" + role));
    topics.sendText(sink.name(), List.of(events));
    return sink;
  }

  private Connector deploy(String role, String sample, Map<String, String> changes) {
    Map<String, String> settings =
        new HashMap<>(SampleConfig.read(sample + ".json").in(environment).config());
    settings.computeIfPresent("errors.deadletterqueue.topic.name", (key, topic) -> name + "-dead");
    settings.putAll(changes);
    settings.values().remove("");
    return resources.add(cluster.deploy(name + "-" + role, settings));
  }

  /** A watch ends after its first screen, as when its reader has gone. */
  private Run run(String... options) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "status",
                "--connect",
                cluster.worker(0).url(),
                "--command-config",
                TestEnvironment.commandConfig().toString()));
    arguments.addAll(List.of(options));
    StringWriter output = new StringWriter();
    PrintWriter out =
        new PrintWriter(output) {
          @Override
          public boolean checkError() {
            return true;
          }
        };
    int exitCode = Main.commandLine().setOut(out).execute(arguments.toArray(String[]::new));
    return new Run(exitCode, output.toString());
  }
}
