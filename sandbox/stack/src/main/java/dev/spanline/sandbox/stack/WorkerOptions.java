package dev.spanline.sandbox.stack;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How the workers of one Connect cluster differ from the usual.
 *
 * @param runtime the module of {@code sandbox/runtimes} that holds the worker's own jars
 * @param settings worker settings, which override the sandbox's own
 * @param plugins what to install beside Spanline's connectors: modules of {@code sandbox/runtimes},
 *     or the absolute paths of folders and zips
 * @param environment variables to add to the worker's environment
 */
public record WorkerOptions(
    String runtime,
    int workers,
    Map<String, String> settings,
    List<String> plugins,
    List<String> jvmOptions,
    Map<String, String> environment) {
  public static final WorkerOptions ONE_WORKER =
      new WorkerOptions(KafkaProgram.CURRENT, 1, Map.of(), List.of(), KafkaProgram.QUICK_JVM);

  public WorkerOptions(
      String runtime,
      int workers,
      Map<String, String> settings,
      List<String> plugins,
      List<String> jvmOptions) {
    this(runtime, workers, settings, plugins, jvmOptions, Map.of());
  }

  public WorkerOptions withRuntime(String module) {
    return new WorkerOptions(module, workers, settings, plugins, jvmOptions, environment);
  }

  public WorkerOptions withJvmOptions(List<String> options) {
    return new WorkerOptions(runtime, workers, settings, plugins, options, environment);
  }

  public WorkerOptions withEnvironment(Map<String, String> variables) {
    return new WorkerOptions(runtime, workers, settings, plugins, jvmOptions, variables);
  }

  public WorkerOptions withWorkers(int count) {
    return new WorkerOptions(runtime, count, settings, plugins, jvmOptions, environment);
  }

  public WorkerOptions withSetting(String key, String value) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.put(key, value);
    return new WorkerOptions(
        runtime, workers, Map.copyOf(changed), plugins, jvmOptions, environment);
  }

  /** With Prometheus's JMX exporter and the shipped rules, at this host:port. */
  public WorkerOptions withMetrics(String address) {
    Path agent =
        Checkout.list(Checkout.runtime("jmx-exporter"), "jmx_prometheus_javaagent-*.jar").get(0);
    String option =
        "-javaagent:"
            + agent
            + "="
            + address
            + ":"
            + Checkout.root().resolve("monitoring/jmx-exporter.yml");
    return withJvmOptions(Stream.concat(jvmOptions.stream(), Stream.of(option)).toList());
  }

  public WorkerOptions withExactlyOnce() {
    return withSetting("exactly.once.source.support", "enabled");
  }

  public WorkerOptions withPlugin(String plugin) {
    return new WorkerOptions(
        runtime,
        workers,
        settings,
        Stream.concat(plugins.stream(), Stream.of(plugin)).toList(),
        jvmOptions,
        environment);
  }
}
