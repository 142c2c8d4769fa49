package dev.spanline.sandbox.stack;

import static java.util.Map.entry;

import com.fasterxml.jackson.databind.JsonNode;
import dev.spanline.sandbox.process.JsonHttp;
import dev.spanline.sandbox.process.JsonHttp.Reply;
import dev.spanline.sandbox.process.Resources;
import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.process.Waiting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A group of Connect workers with the packaged connectors installed, driven over REST. */
public final class ConnectCluster implements AutoCloseable {
  /** What Connect answers while it rebalances or cannot reach its leader. */
  private static final Set<Integer> PASSING_STATUSES = Set.of(Reply.UNREACHABLE, 409, 503);

  private final Resources resources = new Resources();
  private final List<Worker> workers = new ArrayList<>();
  private final Path pluginLink;

  /** Returns once the workers are starting; {@link #awaitReady} waits for them. */
  ConnectCluster(String bootstrapServers, Path standardPlugins, WorkerOptions options) {
    try {
      pluginLink = resources.temporaryFolder().resolve("plugins");
      PluginFolders.link(pluginLink, standardPlugins);
      Path morePlugins = resources.temporaryFolder();
      options.plugins().forEach(plugin -> PluginFolders.add(morePlugins, plugin));
      Map<String, String> settings =
          new HashMap<>(sandboxSettings(bootstrapServers, pluginLink + "," + morePlugins));
      settings.putAll(options.settings());
      for (int i = 0; i < options.workers(); i++) {
        workers.add(resources.add(new Worker(resources.temporaryFolder(), options, settings)));
      }
    } catch (RuntimeException e) {
      resources.close();
      throw e;
    }
  }

  public List<Worker> workers() {
    return List.copyOf(workers);
  }

  public Worker worker(int index) {
    return workers.get(index);
  }

  /** Kills every worker, and starts it again with this checkout's zips. */
  public void upgrade() {
    Path current = PluginFolders.standard(resources.temporaryFolder(), Checkout.root());
    workers.forEach(Worker::kill);
    PluginFolders.link(pluginLink, current);
    workers.forEach(Worker::restart);
  }

  /** POSTs a connector and returns at once. */
  public Connector create(String name, Map<String, String> settings) {
    call("POST", "/connectors", Map.of("name", name, "config", settings)).bodyOrThrow();
    return connector(name);
  }

  public Connector connector(String name) {
    return new Connector(this, name);
  }

  /** POSTs a connector and waits until its tasks run. */
  public Connector deploy(String name, Map<String, String> settings) {
    Connector connector = create(name, settings);
    connector.awaitRunning();
    return connector;
  }

  /** The problems that REST validation reports, by key; empty if there are none. */
  public Map<String, String> validate(Map<String, String> settings) {
    Map<String, String> named = new HashMap<>(settings);
    named.putIfAbsent("name", "validated");
    String path = "/connector-plugins/" + settings.get("connector.class") + "/config/validate";
    Map<String, String> problems = new TreeMap<>();
    for (JsonNode config : call("PUT", path, named).bodyOrThrow().path("configs")) {
      JsonNode value = config.path("value");
      value
          .path("errors")
          .forEach(
              error ->
                  problems.merge(
                      value.path("name").asText(), error.asText(), (a, b) -> a + " " + b));
    }
    return problems;
  }

  /** Any REST call, to a worker that is up, repeated while the cluster is rebalancing. */
  public Reply call(String method, String path, @Nullable Object body) {
    return Waiting.lastOf(
        Waiting.LIMIT, () -> callOnce(method, path, body), reply -> !isPassing(reply));
  }

  @Override
  public void close() {
    resources.close();
  }

  void awaitReady() {
    workers.forEach(Worker::awaitReady);
  }

  private Reply callOnce(String method, String path, @Nullable Object body) {
    Worker worker =
        workers.stream()
            .filter(Worker::isUp)
            .findFirst()
            .orElseThrow(() -> new SandboxException("No Connect worker is up."));
    return JsonHttp.call(method, worker.url() + path, body);
  }

  private static boolean isPassing(Reply reply) {
    String message = reply.body().path("message").asText();
    return (PASSING_STATUSES.contains(reply.status()) && !message.contains("already exists"))
        || message.contains("trying to forward REST request")
        || message.contains("the request can be safely retried");
  }

  private static Map<String, String> sandboxSettings(String bootstrapServers, String pluginPath) {
    String group = "connect-" + UUID.randomUUID().toString().substring(0, 8);
    return Map.ofEntries(
        entry("bootstrap.servers", bootstrapServers),
        entry("group.id", group),
        entry("plugin.path", pluginPath),
        entry("plugin.discovery", "service_load"),
        entry("key.converter", "org.apache.kafka.connect.json.JsonConverter"),
        entry("value.converter", "org.apache.kafka.connect.json.JsonConverter"),
        entry("config.storage.topic", group + "-configs"),
        entry("config.storage.replication.factor", "1"),
        entry("offset.storage.topic", group + "-offsets"),
        entry("offset.storage.replication.factor", "1"),
        entry("offset.storage.partitions", "1"),
        entry("status.storage.topic", group + "-status"),
        entry("status.storage.replication.factor", "1"),
        entry("status.storage.partitions", "1"),
        entry("offset.flush.interval.ms", "1000"),
        // A killed worker's tasks and partitions move on in seconds instead of minutes.
        entry("scheduled.rebalance.max.delay.ms", "0"),
        entry("session.timeout.ms", "8000"),
        entry("heartbeat.interval.ms", "1000"),
        entry("consumer.session.timeout.ms", "8000"),
        entry("consumer.heartbeat.interval.ms", "1000"));
  }
}
