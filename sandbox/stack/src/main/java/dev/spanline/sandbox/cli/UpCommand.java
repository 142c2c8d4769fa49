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
      UpGuide guide = new UpGuide(stack, worker, metrics, files);
      guide.printAddresses();
      guide.printSuggestions();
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
}
