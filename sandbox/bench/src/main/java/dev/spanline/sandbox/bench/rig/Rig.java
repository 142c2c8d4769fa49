package dev.spanline.sandbox.bench.rig;

import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.LocalStack;
import dev.spanline.sandbox.stack.Worker;
import dev.spanline.sandbox.stack.WorkerOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** One worker, in which every side of a comparison runs. */
public final class Rig implements AutoCloseable {
  /** The largest record that the worker, the topics and the benchmarks' own producer accept. */
  public static final int RECORD_BYTES = 30_000_000;

  /** Those of Kafka's connect-distributed.sh, but for the heap. */
  private static final List<String> JVM_OPTIONS =
      List.of(
          "-XX:+UseG1GC",
          "-XX:MaxGCPauseMillis=20",
          "-XX:InitiatingHeapOccupancyPercent=35",
          "-XX:+ExplicitGCInvokesConcurrent",
          "-XX:MaxInlineLevel=15");

  private static final Map<String, String> SETTINGS =
      Map.of(
          "producer.batch.size", "524288",
          "producer.linger.ms", "20",
          "producer.max.request.size", Integer.toString(RECORD_BYTES),
          "consumer.max.poll.records", "2000");

  private static final List<String> PLUGINS = List.of("baselines", "debezium-spanner");
  private static final AtomicInteger NAMES = new AtomicInteger(100);

  private final LocalStack stack;
  private final Effort effort;
  private final Setup setup;
  private final ConnectCluster cluster;

  /** What differs between the workers of scenarios. */
  public record Setup(int heapMegabytes, Duration offsetFlush) {}

  public Rig(LocalStack stack, Effort effort, Setup setup) {
    this.stack = stack;
    this.effort = effort;
    this.setup = setup;
    List<String> jvm = new ArrayList<>(JVM_OPTIONS);
    jvm.add("-Xms" + setup.heapMegabytes() + "m");
    jvm.add("-Xmx" + setup.heapMegabytes() + "m");
    jvm.add("-XX:+ExitOnOutOfMemoryError");
    // On a virtual machine, the first use of a page can cost more than the work that is measured.
    jvm.add("-XX:+AlwaysPreTouch");
    if (effort.profiles()) {
      jvm.addAll(Profiler.JVM_OPTIONS);
    }
    cluster =
        stack.startConnect(
            new WorkerOptions(WorkerOptions.ONE_WORKER.runtime(), 1, SETTINGS, PLUGINS, jvm)
                .withSetting(
                    "offset.flush.interval.ms", Long.toString(setup.offsetFlush().toMillis())));
  }

  /** For a connector and its topics. Records carry it, so all names have the same length. */
  public static String newName() {
    return "b" + NAMES.incrementAndGet();
  }

  public LocalStack stack() {
    return stack;
  }

  public Effort effort() {
    return effort;
  }

  public Setup setup() {
    return setup;
  }

  public Connector deploy(String name, Map<String, String> settings) {
    return cluster.deploy(name, settings);
  }

  public Connector create(String name, Map<String, String> settings) {
    return cluster.create(name, settings);
  }

  /** Warms up, measures, checks and closes a side, and gives its median round. */
  public Cost measure(Contender contender) {
    return measure(List.of(contender)).of(contender.name());
  }

  /** The same for several sides, which take turns; none may use the worker while it waits. */
  public Costs measure(List<Contender> contenders) {
    return new Rounds(this, contenders).run(effort.warmUps(), effort.rounds());
  }

  /** One backlog with no warm-up; the side is checked, and stays open. */
  public Cost measureOnce(Contender contender) {
    return new Rounds(this, List.of(contender)).once();
  }

  /** What the worker's heap holds after a full collection. */
  public long liveHeapBytes() {
    String histogram =
        Jcmd.run(worker().handle(), stack.temporaryFolder(), List.of("GC.class_histogram")).strip();
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
  }

  @Override
  public void close() {
    cluster.close();
  }

  Worker worker() {
    return cluster.worker(0);
  }

  Duration cpu() {
    requireAlive();
    return worker()
        .handle()
        .info()
        .totalCpuDuration()
        .orElseThrow(() -> new SandboxException("This system does not tell a process's CPU time."));
  }

  void requireAlive() {
    if (!worker().isUp()) {
      List<String> log = worker().log().lines().toList();
      throw new SandboxException(
          "The worker has ended. Its log ends:\n"
              + String.join("\n", log.subList(Math.max(0, log.size() - 10), log.size())));
    }
  }
}
