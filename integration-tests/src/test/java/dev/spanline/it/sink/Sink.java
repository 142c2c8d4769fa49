package dev.spanline.it.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.Environment;
import dev.spanline.tools.Main;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A Spanner sink in a worker, with its databases. Closing it removes them all. */
final class Sink implements AutoCloseable {
  static final String STRING_CONVERTER = "org.apache.kafka.connect.storage.StringConverter";

  final TestDatabase target;
  final String topic;
  final Map<String, String> settings;

  private final Environment environment = TestEnvironment.get();
  private final String name = TestEnvironment.uniqueName("sink");
  private TestDatabase shadow;
  private Connector connector;

  /** A record of the dead-letter topic. */
  record DeadLetter(String value, String cause) {}

  Sink(TestDatabase target, String topic) {
    this.target = target;
    this.shadow = target;
    this.topic = topic;
    settings = target.settings();
    settings.put("connector.class", "dev.spanline.sink.SpannerShadowSinkConnector");
    settings.put("topics", topic);
    settings.put("key.converter", STRING_CONVERTER);
    settings.put("value.converter", STRING_CONVERTER);
  }

  /** A sink with a new GoogleSQL database and a new topic. */
  static Sink into(String... ddl) {
    return new Sink(TestEnvironment.get().spanner().createDatabase(ddl), newTopic(3));
  }

  static String newTopic(int partitions) {
    String topic = TestEnvironment.uniqueName("events");
    TestEnvironment.get().topics().create(topic, partitions);
    return topic;
  }

  /** Runs {@code spanline load}, which must succeed. */
  static void load(String topic, List<Path> files) {
    List<String> command =
        new ArrayList<>(
            List.of(
                "load",
                "--command-config",
                TestEnvironment.commandConfig().toString(),
                "--topic",
                topic));
    files.forEach(file -> command.add(file.toString()));
    assertThat(Main.run(command.toArray(String[]::new))).isZero();
  }

  Sink with(String key, String value) {
    settings.put(key, value);
    return this;
  }

  Sink with(Map<String, String> more) {
    settings.putAll(more);
    return this;
  }

  Sink withShadowDatabase() {
    shadow = environment.spanner().createDatabase(target.dialect());
    return with("shadow.instance.id", shadow.instanceName())
        .with("shadow.database.id", shadow.name());
  }

  Sink withDeadLetters() {
    return with("errors.tolerance", "all")
        .with("errors.deadletterqueue.topic.name", name + "-dead")
        .with("errors.deadletterqueue.topic.replication.factor", "-1")
        .with("errors.deadletterqueue.context.headers.enable", "true");
  }

  Sink start() {
    return startIn(environment.connect());
  }

  /** Does not wait for the tasks. */
  Sink startIn(ConnectCluster cluster) {
    connector = cluster.create(name, settings);
    return this;
  }

  Connector connector() {
    return connector;
  }

  /** The database that holds the shadow tables. */
  TestDatabase shadow() {
    return shadow;
  }

  /** Spreads the events over the partitions, whatever their rows. */
  void send(List<String> events) {
    environment
        .topics()
        .send(
            IntStream.range(0, events.size())
                .mapToObj(
                    i ->
                        new ProducerRecord<>(
                            topic, ("" + i).getBytes(UTF_8), events.get(i).getBytes(UTF_8)))
                .toList());
  }

  /** How many tasks have a partition to read. */
  long busyTasks() {
    return environment
        .topics()
        .admin()
        .describeConsumerGroups(List.of("connect-" + name))
        .describedGroups()
        .get("connect-" + name)
        .toCompletionStage()
        .thenApply(
            group ->
                group.members().stream()
                    .filter(member -> !member.assignment().topicPartitions().isEmpty())
                    .count())
        .exceptionally(noGroupYet -> 0L)
        .toCompletableFuture()
        .join();
  }

  boolean isDrained() {
    return environment.topics().isDrainedBy(name, topic);
  }

  void awaitDrained() {
    await("every record to be committed", this::isDrained);
  }

  /**
   * Waits for as long as the sink keeps committing, so that a stall fails and a backlog doesn't.
   */
  void await(String what, BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      long before = committed();
      connector.await(what, () -> committed() > before || condition.getAsBoolean());
    }
  }

  private long committed() {
    return environment.topics().countCommittedBy(name);
  }

  List<DeadLetter> deadLetters() {
    return environment.topics().read(name + "-dead").stream()
        .map(
            record ->
                new DeadLetter(
                    new String(record.value(), UTF_8),
                    new String(
                        record.headers().lastHeader("__connect.errors.exception.message").value(),
                        UTF_8)))
        .toList();
  }

  @Override
  public void close() {
    if (connector != null) {
      connector.close();
    }
    if (shadow != target) {
      shadow.close();
    }
    target.close();
  }
}
