package dev.spanline.sandbox.stack;

import com.fasterxml.jackson.databind.JsonNode;
import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.process.Waiting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A deployed connector. Closing it deletes it. */
public final class Connector implements AutoCloseable {
  private final ConnectCluster cluster;
  private final String name;

  Connector(ConnectCluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
  }

  public String name() {
    return name;
  }

  /** The body of {@code GET status}; an error's body while Connect has no status yet. */
  public JsonNode status() {
    return cluster.call("GET", path("/status"), null).body();
  }

  /** The stack trace of the connector or of a task, if one has failed. */
  public Optional<String> failure() {
    return status().findValuesAsText("trace").stream().findFirst();
  }

  public void awaitRunning() {
    await(
        "its tasks to run",
        () -> {
          List<String> states = status().findValuesAsText("state");
          return states.size() > 1 && states.stream().allMatch("RUNNING"::equals);
        });
  }

  /** Waits for a condition, but fails at once, with the trace, if this connector fails. */
  public void await(String what, BooleanSupplier condition) {
    Waiting.until(
        what + " (connector " + name + ")",
        () -> {
          requireHealthy();
          return condition.getAsBoolean();
        });
  }

  public void requireHealthy() {
    failure()
        .ifPresent(
            trace -> {
              throw new SandboxException("Connector " + name + " failed: " + trace);
            });
  }

  /**
   * Restarts tasks that Connect stopped by itself, as it does when a Kafka transaction or its own
   * fencing fails, and gives their traces. Fails if the connector's code stopped one.
   */
  public List<String> restartWhatConnectStopped() {
    return restartWhatConnectStopped(trace -> false);
  }

  /** The same, but also restarts tasks that the connector's code stopped as {@code expected}. */
  public List<String> restartWhatConnectStopped(Predicate<String> expected) {
    List<String> traces = status().findValuesAsText("trace");
    for (String trace : traces) {
      if (trace.contains("at dev.spanline.") && !expected.test(trace)) {
        throw new SandboxException("Connector " + name + " failed: " + trace);
      }
    }
    if (!traces.isEmpty()) {
      call("POST", "/restart?includeTasks=true&onlyFailed=true", null);
      Waiting.lastOf(Waiting.LIMIT.dividedBy(10), this::failure, Optional::isEmpty);
    }
    return traces;
  }

  /** Waits for a failure, and gives its stack trace. */
  public String awaitFailure() {
    return Waiting.lastOf(Waiting.LIMIT, this::failure, Optional::isPresent)
        .orElseThrow(() -> new SandboxException("Connector " + name + " did not fail."));
  }

  public void reconfigure(Map<String, String> settings) {
    call("PUT", "/config", settings);
  }

  /** Stops it and waits until its tasks are gone, as changing its offsets requires. */
  public void stop() {
    call("PUT", "/stop", null);
    Waiting.until(
        name + " to stop", () -> status().findValuesAsText("state").equals(List.of("STOPPED")));
  }

  public void resume() {
    call("PUT", "/resume", null);
    awaitRunning();
  }

  /** A call that must succeed, to a path below this connector's, such as {@code /offsets}. */
  public JsonNode call(String method, String subPath, @Nullable Object body) {
    return cluster.call(method, path(subPath), body).bodyOrThrow();
  }

  @Override
  public void close() {
    if (cluster.workers().stream().anyMatch(Worker::isUp)) {
      call("DELETE", "", null);
    }
  }

  private String path(String subPath) {
    return "/connectors/" + name + subPath;
  }
}
