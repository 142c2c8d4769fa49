package dev.spanline.it.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.cloud.NoCredentials;
import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.ResultSet;
import com.google.cloud.spanner.Spanner;
import com.google.cloud.spanner.SpannerOptions;
import com.google.cloud.spanner.Statement;
import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Futures;
import dev.spanline.it.Launch;
import dev.spanline.it.migration.Server.Product;
import dev.spanline.sandbox.demo.AccountEvents;
import dev.spanline.sandbox.demo.SampleConfig;
import dev.spanline.sandbox.demo.Samples;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.Resources;
import dev.spanline.sandbox.stack.Checkout;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.LocalStack;
import dev.spanline.sandbox.stack.WorkerOptions;
import dev.spanline.sandbox.storage.PubSubEmulator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual as a new user follows it: from the zips alone, in an empty folder. */
class GuidesIT {
  @TempDir Path folder;
  @TempDir Path scratch;

  @AutoClose private final Resources resources = new Resources();
  private LocalStack stack;
  private PubSubEmulator pubSub;
  private ConnectCluster cluster;
  private GuideReader reader;

  @BeforeEach
  void copyTheZips() throws IOException {
    assumeTrue(PubSubEmulator.isInstalled(), "gcloud's Pub/Sub emulator is not installed");
    List.of("jq", "unzip").forEach(program -> Launch.assumeInstalled(scratch, program));
    pubSub = resources.add(new PubSubEmulator());
    stack = resources.add(new LocalStack(Duration.ofSeconds(1)));
    assumeTrue(
        stack.emulator().restAddress().isPresent(), "The emulator's REST address is not known");
    for (Path zip : Iterables.concat(Checkout.connectorZips(), List.of(Checkout.toolsZip()))) {
      Files.copy(zip, folder.resolve(zip.getFileName()));
    }
    reader =
        new GuideReader(
            folder,
            scratch,
            Map.of(
                "BIGQUERY", stack.bigQuery().addressSettings().get("bigquery.emulator.rest"),
                "JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1",
                "CLOUDSDK_CONFIG", scratch.resolve("gcloud").toString(),
                "CLOUDSDK_CORE_PROJECT", "my-project",
                "CLOUDSDK_AUTH_DISABLE_CREDENTIALS", "true",
                "CLOUDSDK_CORE_CHECK_GCE_METADATA", "false",
                "CLOUDSDK_CORE_DISABLE_USAGE_REPORTING", "true",
                "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK", "true",
                "CLOUDSDK_API_ENDPOINT_OVERRIDES_SPANNER",
                    "http://" + stack.emulator().restAddress().orElseThrow() + "/",
                "CLOUDSDK_API_ENDPOINT_OVERRIDES_PUBSUB", "http://" + pubSub.address() + "/"));
  }

  @Test
  void everyCommandWorks() throws IOException {
    Server legacy = resources.add(Product.MARIADB.start(true));
    reader.edits(settings -> withAddresses(settings, legacy));
    reader.follow("getting-started.md", "## 1.", "## 3.");
    startWorker();

    assertThat(reader.follow("getting-started.md", "## 3.", null)).contains("Problems: 0");
    assertThat(reader.follow("guides/spanner-to-bigquery.md", "# ", null))
        .contains("left out: Email");
    reader.follow("guides/consistent-reads.md", "# ", null);
    assertThat(reader.follow("guides/on-call.md", "# ", null)).contains("Discarded: 0");
    cluster.connector("spanner-source").awaitRunning();
    deleteConnectors("spanner-source", "bigquery-sink");

    legacy.execute(
        "CREATE TABLE users (id int PRIMARY KEY, name varchar(20))",
        "INSERT INTO users VALUES (1, 'Ann')");
    assertThat(reader.follow("guides/migrating.md", "# ", "## With Datastream"))
        .contains("Debezium source", "shop.users -> users: 1 rows");
    deleteConnectors("debezium-mariadb", "spanner-sink-from-debezium");

    migrateFromABucket();
  }

  private void migrateFromABucket() throws IOException {
    try (Spanner spanner =
        SpannerOptions.newBuilder()
            .setProjectId("my-project")
            .setEmulatorHost(stack.emulator().grpcAddress())
            .setCredentials(NoCredentials.getInstance())
            .setBuiltInMetricsEnabled(false)
            .build()
            .getService()) {
      Futures.getUnchecked(
          spanner
              .getDatabaseAdminClient()
              .updateDatabaseDdl(
                  "spanline",
                  "target",
                  List.of(
                      "CREATE TABLE accounts (id INT64, owner STRING(MAX), balance NUMERIC) PRIMARY KEY (id)"),
                  null));
      stack
          .storage()
          .put(Samples.BUCKET, "bank/a.jsonl", Files.readAllBytes(AccountEvents.writeTo(scratch)));

      assertThat(reader.follow("guides/migrating.md", "## With Datastream", null))
          .contains("Cutover of spanner-sink", " waiting");
      cluster
          .connector("spanner-sink")
          .await("the events", () -> stack.topics().countCommittedBy("spanner-sink") == 16);
      try (ResultSet rows =
          spanner
              .getDatabaseClient(DatabaseId.of("my-project", "spanline", "target"))
              .singleUse()
              .executeQuery(Statement.of("SELECT ARRAY(SELECT owner FROM accounts ORDER BY id)"))) {
        assertThat(rows.next() ? rows.getStringList(0) : List.<String>of())
            .containsExactly("Acme", "Initech");
      }
    }
  }

  /** On the plugins that the reader has unpacked, and Debezium. */
  private void startWorker() throws IOException {
    Files.createSymbolicLink(
        folder.resolve("plugins/debezium"), Checkout.runtime("debezium-mariadb"));
    String metrics = Loopback.address(Loopback.freePort());
    cluster =
        stack.startConnect(
            WorkerOptions.ONE_WORKER
                .withMetrics(metrics)
                .withSetting("plugin.path", folder.resolve("plugins").toString()));
    reader.types(cluster.worker(0).id(), "localhost:8083");
    reader.types(stack.topics().bootstrapServers(), "localhost:9092");
    reader.types(metrics, "localhost:9404");
  }

  private void deleteConnectors(String... names) {
    Arrays.stream(names).forEach(name -> cluster.connector(name).close());
  }

  private Map<String, String> withAddresses(Map<String, String> written, Server legacy) {
    Map<String, String> settings = new HashMap<>(written);
    if (settings.containsKey("database.hostname")) {
      settings.putAll(
          Map.of(
              "database.hostname",
              Loopback.HOST,
              "database.port",
              legacy.port(),
              "schema.history.internal.kafka.bootstrap.servers",
              stack.topics().bootstrapServers()));
      return settings;
    }
    settings.replace("spanner.instance.id", "spanline");
    if (settings.containsKey("datastream.path")) {
      settings.put("pubsub.emulator.host", pubSub.address());
    }
    return new SampleConfig("", settings).in(stack).config();
  }
}
