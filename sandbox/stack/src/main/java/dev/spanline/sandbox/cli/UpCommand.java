package dev.spanline.sandbox.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.net.HostAndPort;
import dev.spanline.sandbox.demo.AccountEvents;
import dev.spanline.sandbox.demo.Samples;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.stack.LocalStack;
import dev.spanline.sandbox.stack.Worker;
import dev.spanline.sandbox.stack.WorkerOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "up",
    description = "Start the local stack, print its addresses and what to try, and stop on Ctrl-C.")
final class UpCommand implements Callable<Integer> {
  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(2);

  @Mixin final SchemaDelay schemaDelay = new SchemaDelay();

  @Option(
      names = "--plugin",
      paramLabel = "PATH",
      description =
          "One more plugin for the worker, such as Debezium: a folder of jars, a jar or a zip. Can be repeated.")
  List<Path> plugins = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    String metrics = Loopback.address(Loopback.freePort());
    WorkerOptions options = workerOptions().withMetrics(metrics);
    System.out.println("Starting Kafka, Connect, the Spanner emulator and the stand-ins.");
    try (LocalStack stack = new LocalStack(schemaDelay.get())) {
      Path files = stack.temporaryFolder();
      new Samples(stack).configs().values().forEach(config -> config.writeTo(files));
      AccountEvents.writeTo(files);
      Worker worker = stack.startConnect(options).worker(0);
      printAddresses(stack, worker, metrics, files);
      printSuggestions(stack, worker, metrics, files);
      System.out.println("The stack is ready. Ctrl-C stops it and deletes all of its data.");
      watch(
          ImmutableMap.of(
              "Kafka",
              stack.topics().bootstrapServers(),
              "The Spanner emulator",
              stack.emulator().grpcAddress(),
              "The Connect worker",
              worker.id()));
    }
    return 1;
  }

  private WorkerOptions workerOptions() {
    WorkerOptions options =
        WorkerOptions.ONE_WORKER
            .withSetting("config.providers", "env,file")
            .withSetting("config.providers.env.class", EnvVarConfigProvider.class.getName())
            .withSetting("config.providers.file.class", FileConfigProvider.class.getName());
    for (Path plugin : plugins) {
      if (!Files.exists(plugin)) {
        throw new SandboxException("There is no plugin " + plugin + ".");
      }
      // It may have no service manifest.
      options =
          options
              .withPlugin(plugin.toAbsolutePath().normalize().toString())
              .withSetting("plugin.discovery", "hybrid_warn");
    }
    return options;
  }

  /** Goes on while any server is left, since an outage may be what the user is trying. */
  private static void watch(Map<String, String> addresses) throws InterruptedException {
    Map<String, String> alive = new LinkedHashMap<>(addresses);
    while (!alive.isEmpty()) {
      List<String> dead =
          alive.keySet().stream()
              .filter(
                  name ->
                      !Loopback.isListening(
                          HostAndPort.fromString(requireNonNull(addresses.get(name))).getPort()))
              .toList();
      // Ctrl-C ends the servers too, and this JVM a moment later.
      Thread.sleep(LOOK_INTERVAL.toMillis());
      dead.forEach(
          name ->
              System.out.printf(
                  "%s at %s has died. To have it back, press Ctrl-C and start again.%n",
                  name, alive.remove(name)));
    }
  }

  private static void printAddresses(LocalStack stack, Worker worker, String metrics, Path files) {
    Map<String, String> bigQuery = stack.bigQuery().addressSettings();
    System.out.printf(
        """

        Kafka                   %s
        Connect                 %s
        Connect's log           %s
        Connect's metrics       http://%s/metrics
        Schema registry         %s
        spanner.emulator.host   %s
        bigquery.emulator.rest  %s
        bigquery.emulator.grpc  %s
        storage.emulator.host   %s
        gs://my-bucket          %s

        %s holds the files of config/ with these addresses. What they name exists:
        project my-project, instance my-instance, their databases, and the dataset shop.

        """,
        stack.topics().bootstrapServers(),
        worker.url(),
        worker.logFile(),
        metrics,
        stack.avro().url(),
        stack.emulator().grpcAddress(),
        bigQuery.get("bigquery.emulator.rest"),
        bigQuery.get("bigquery.emulator.grpc"),
        stack.storage().address(),
        stack.storage().bucket(Samples.BUCKET),
        files);
  }

  private static void printSuggestions(
      LocalStack stack, Worker worker, String metrics, Path files) {
    System.out.printf(
        """
        To try, in another terminal:
          post() { curl -sS -H 'Content-Type: application/json' "$@"; echo; }
          # Deploy the connectors.
          for file in %1$s/*.json; do post %2$s/connectors -d @$file; done
          # Put a file of shuffled Datastream events into the bucket, for the Spanner sinks.
          mkdir -p %3$s && cp %1$s/accounts.jsonl %1$s/upload && mv %1$s/upload %3$s/accounts.jsonl
          # From now on, "status" says how they are doing.
          status() { ./spanline status --connect %2$s --bootstrap-server %4$s --metrics %5$s; }
        """,
        files,
        worker.url(),
        stack.storage().bucket(Samples.BUCKET).resolve("bank"),
        stack.topics().bootstrapServers(),
        metrics);
    stack
        .emulator()
        .restAddress()
        .ifPresent(
            spanner ->
                System.out.printf(
                    """
          # Query Spanner and write to it.
          session() { echo http://%1$s/v1/$(post http://%1$s/v1/projects/my-project/instances/my-instance/databases/$1/sessions -d {} | cut -d'"' -f4); }
          post $(session target):executeSql -d '{"sql": "SELECT * FROM accounts"}'
          post $(session shop):commit -d '{"singleUseTransaction": {"readWrite": {}}, "mutations": [{"insertOrUpdate": {"table": "Customers", "columns": ["Id", "Name"], "values": [["1", "Acme"]]}}]}'
        """,
                    spanner));
    System.out.printf(
        """
          # A few seconds after a write to Customers, read its changelog.
          curl -sS http://%s/bigquery/v2/projects/my-project/datasets/shop/tables/Customers_changelog/data

        """,
        stack.bigQuery().addressSettings().get("bigquery.emulator.rest"));
  }
}
