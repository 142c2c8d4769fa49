package dev.spanline.sandbox.faults;

import dev.spanline.sandbox.faults.inject.BadRecords;
import dev.spanline.sandbox.process.JsonHttp.Reply;
import dev.spanline.sandbox.process.Waiting;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Connector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The connectors of one seed, and what an operator does for them. */
final class Pipeline {
  private static final String TASKS = "tasks.max";
  private static final int MOST_TASKS = 3;

  private record Deployed(Connector connector, Map<String, String> settings) {}

  private final ConnectCluster cluster;
  private final Journal journal;
  private final List<Deployed> deployed = new ArrayList<>();
  private final BadRecords badRecords;
  private int restarts;
  private int raisedLimits;

  Pipeline(Rig rig, ConnectCluster cluster, Journal journal) {
    this.cluster = cluster;
    this.journal = journal;
    this.badRecords = rig.badRecords;
    deploy(rig.topicPrefix + "-source", rig.sourceSettings());
    deploySink(rig.topicPrefix + "-bigquery", rig.bigQuerySinkSettings());
    deploySink(rig.topicPrefix + "-spanner", rig.spannerSinkSettings(rig.rows));
    if (rig.whole != null) {
      deploySink(rig.topicPrefix + "-transactions", rig.spannerSinkSettings(rig.whole));
    }
  }

  List<Connector> connectors() {
    return deployed.stream().map(Deployed::connector).toList();
  }

  List<String> sinkNames() {
    return connectors().stream().skip(1).map(Connector::name).toList();
  }

  /** Gives one connector another number of tasks, as soon as the cluster can take the request. */
  void changeTasks(int choice) {
    Deployed chosen = deployed.get(choice % deployed.size());
    int step = choice / deployed.size() % (MOST_TASKS - 1);
    int tasks =
        (Integer.parseInt(chosen.settings().getOrDefault(TASKS, "")) + step) % MOST_TASKS + 1;
    chosen.settings().put(TASKS, Integer.toString(tasks));
    String name = chosen.connector().name();
    journal.note("set " + TASKS + " of " + name + " to " + tasks);
    put(name, chosen.settings());
  }

  /** Fails if a connector's own code has stopped a task, except over an oversized dead letter. */
  void supervise() {
    sinkNames().forEach(badRecords::dismissLetters);
    for (Deployed one : deployed) {
      Connector connector = one.connector();
      if (connector.status().findValuesAsText("trace").stream().anyMatch(Pipeline::namesLimit)) {
        journal.note("raise the limits on the dead letters of " + connector.name());
        one.settings().putAll(badRecords.raiseLimits(connector.name()));
        put(connector.name(), one.settings());
        raisedLimits++;
      }
      for (String trace : connector.restartWhatConnectStopped(Pipeline::namesLimit)) {
        if (!namesLimit(trace)) {
          journal.note("restart a task of " + connector.name() + " that Connect stopped: " + trace);
          restarts++;
        }
      }
    }
  }

  int raisedLimits() {
    return raisedLimits;
  }

  int restarts() {
    return restarts;
  }

  void delete() {
    connectors().forEach(Connector::close);
  }

  private static boolean namesLimit(String trace) {
    return trace.contains("max.message.bytes");
  }

  private void deploySink(String name, Map<String, String> settings) {
    settings.putAll(badRecords.prepare(name));
    deploy(name, settings);
  }

  private void deploy(String name, Map<String, String> settings) {
    settings.put(TASKS, "2");
    put(name, settings);
    deployed.add(new Deployed(cluster.connector(name), settings));
  }

  /** Validation calls Spanner and BigQuery, so a fault can have good settings refused. */
  private void put(String name, Map<String, String> settings) {
    Waiting.lastOf(
            Waiting.LIMIT,
            () -> cluster.call("PUT", "/connectors/" + name + "/config", settings),
            Reply::succeeded)
        .bodyOrThrow();
  }
}
