package dev.spanline.it.bigquery;

import static dev.spanline.it.TestEnvironment.uniqueName;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.bigquery.Fault;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.Environment;
import dev.spanline.sandbox.stack.Worker;
import dev.spanline.sandbox.stack.WorkerOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One row per Kafka record, whatever happens to tasks, offsets and topics. */
class ExactlyOnceIT {
  private static final int PARTITIONS = 2;

  private final Environment environment = TestEnvironment.get();
  private final String topic = uniqueName("events");
  private final List<String> sent = new ArrayList<>();
  @AutoClose private final Warehouse warehouse = new Warehouse();

  @BeforeEach
  void createTopic() {
    environment.topics().create(topic, PARTITIONS);
  }

  @Test
  void lostAcknowledgementsAndRebalancesRepeatNothing() {
    try (Connector sink = environment.connect().deploy(uniqueName("sink"), settings(1))) {
      int tasks = 1;
      for (Fault fault :
          List.of(Fault.APPEND_ACK_LOST, Fault.APPEND_APPLIED_BUT_FAILED, Fault.APPEND_HUNG)) {
        warehouse.faults().inject(fault, topic, 1);
        send(100);
        warehouse.awaitRows(sink, topic, sent.size() - 99);
        tasks = 3 - tasks;
        sink.reconfigure(settings(tasks));
        send(100);
        warehouse.awaitRows(sink, topic, sent.size());
      }
      assertOneRowPerRecord(sink);
      assertThat(warehouse.faults().injected()).isEqualTo(3);
    }
  }

  @Test
  void rewoundOffsetsRepeatNothingAndATopicMadeAgainLosesNothing() {
    try (Connector sink = environment.connect().deploy(uniqueName("sink"), settings(1))) {
      send(100);
      assertOneRowPerRecord(sink);

      sink.stop();
      sink.call("DELETE", "/offsets", null);
      send(20);
      sink.resume();
      assertOneRowPerRecord(sink);

      sink.stop();
      environment.topics().delete(topic);
      environment.topics().create(topic, PARTITIONS);
      send(30);
      sink.resume();
      assertOneRowPerRecord(sink);

      // The table now has rows of both topics at these offsets.
      sink.stop();
      sink.call("DELETE", "/offsets", null);
      send(200);
      sink.resume();
      assertOneRowPerRecord(sink);
    }
  }

  @Test
  void aTopicThatIsMadeAgainAndOutgrowsAPausedTaskIsNotPassedOverInSilence() {
    Map<String, String> settings = settings(1);
    // A consumer that happens to see the topic missing starts over by itself.
    settings.put("consumer.override.metadata.max.age.ms", "3600000");
    try (Connector sink = environment.connect().deploy(uniqueName("sink"), settings)) {
      send(10);
      assertOneRowPerRecord(sink);
      staySilent();
      send(10);
      assertOneRowPerRecord(sink);

      sink.call("PUT", "/pause", null);
      staySilent();
      environment.topics().delete(topic);
      environment.topics().create(topic, PARTITIONS);
      send(40);
      sink.call("PUT", "/resume", null);
      assertThat(sink.awaitFailure()).contains("the topic was recreated", "delete its offsets");

      sink.stop();
      sink.call("DELETE", "/offsets", null);
      sink.resume();
      assertOneRowPerRecord(sink);
    }
  }

  @Test
  void aFrozenTaskThatWakesUpAddsNothing() {
    try (ConnectCluster cluster =
            environment.startConnect(WorkerOptions.ONE_WORKER.withWorkers(2));
        Connector sink = cluster.deploy(uniqueName("sink"), settings(1))) {
      send(10);
      assertOneRowPerRecord(sink);
      String owner = sink.status().at("/tasks/0/worker_id").asText();
      Worker old =
          cluster.workers().stream()
              .filter(worker -> worker.id().equals(owner))
              .findAny()
              .orElseThrow();

      warehouse.faults().holdAppends(topic);
      send(100);
      sink.await("the old task's append", () -> warehouse.faults().waitingAppends() == 1);
      old.freeze();
      send(100);
      sink.await("its successor's append", () -> warehouse.faults().waitingAppends() == 2);
      warehouse.faults().releaseAppends(topic);
      assertOneRowPerRecord(sink);

      int logged = old.log().length();
      old.thaw();
      send(100);
      sink.await(
          "the old worker to rejoin",
          () -> old.log().substring(logged).contains("Finished starting connectors"));
      send(100);
      assertOneRowPerRecord(sink);
    }
  }

  /** For longer than the sink trusts a partition to be the same. */
  private static void staySilent() {
    Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(6));
  }

  private void send(int count) {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String id = Integer.toString(sent.size());
      sent.add(id);
      records.add(
          new ProducerRecord<>(
              topic, i % PARTITIONS, null, ("{\"id\":" + id + "}").getBytes(UTF_8)));
    }
    environment.topics().send(records);
  }

  private void assertOneRowPerRecord(Connector sink) {
    Commits.awaitAll(sink, topic);
    assertThat(warehouse.select(topic, "id")).containsExactlyInAnyOrderElementsOf(sent);
  }

  private Map<String, String> settings(int tasks) {
    Map<String, String> settings = warehouse.sinkSettings(topic);
    settings.put("delivery", "exactly_once");
    settings.put("tasks.max", Integer.toString(tasks));
    return settings;
  }
}
