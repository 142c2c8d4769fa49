package dev.spanline.sandbox.stack;

import dev.spanline.sandbox.process.ChildProcess;
import dev.spanline.sandbox.process.JsonHttp;
import dev.spanline.sandbox.process.Loopback;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A real distributed Connect worker, which can be killed, frozen and started again. */
public final class Worker implements AutoCloseable {
  private final String id = Loopback.address(Loopback.freePort());
  private final KafkaProgram program;
  private volatile ChildProcess process;
  private volatile boolean frozen;

  Worker(Path folder, WorkerOptions options, Map<String, String> clusterSettings) {
    Map<String, String> settings = new HashMap<>(clusterSettings);
    settings.put("listeners", "http://" + id);
    program =
        new KafkaProgram(
            "Connect worker",
            options.runtime(),
            folder,
            options.jvmOptions(),
            options.environment(),
            settings);
    process = launch(program);
  }

  /** The host:port that Connect reports as {@code worker_id}. */
  public String id() {
    return id;
  }

  public String url() {
    return "http://" + id;
  }

  public ProcessHandle handle() {
    return process.handle();
  }

  /** Whether it has been neither killed nor frozen. */
  public boolean isUp() {
    return !frozen && process.handle().isAlive();
  }

  /** Ends it as {@code kill -9} does. */
  public void kill() {
    process.close();
    frozen = false;
  }

  /** Shuts it down in good order. */
  public void stop() {
    process.signal("TERM");
    process.awaitExit();
  }

  /** Kills it if it still runs, and starts it again on the same port. */
  public void restart() {
    kill();
    process = launch(program);
    awaitReady();
  }

  /** Stalls it, as a long garbage collection or a suspended machine would. */
  public void freeze() {
    frozen = true;
    process.signal("STOP");
  }

  public void thaw() {
    process.signal("CONT");
    frozen = false;
  }

  /** Makes it write the stack of every thread to its log. */
  public void dumpThreads() {
    process.signal("QUIT");
  }

  /** Everything that it has logged, across restarts. */
  public String log() {
    return process.log();
  }

  public Path logFile() {
    return program.logFile();
  }

  @Override
  public void close() {
    kill();
  }

  void awaitReady() {
    process.awaitReady(this::isHealthy);
  }

  private boolean isHealthy() {
    JsonHttp.Reply health = JsonHttp.call("GET", url() + "/health", null);
    // Workers before 3.9 have no such resource.
    return health.succeeded()
        || (health.status() == 404
            && JsonHttp.call("GET", url() + "/connectors", null).succeeded());
  }

  private static ChildProcess launch(KafkaProgram program) {
    return program.run("org.apache.kafka.connect.cli.ConnectDistributed", program.settingsFile());
  }
}
