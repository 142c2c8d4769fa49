package dev.spanline.it.bigquery;

import static dev.spanline.it.TestEnvironment.uniqueName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.bigquery.Permission;
import dev.spanline.sandbox.process.Waiting;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.Environment;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.MemberDescription;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a task does, as a member of its consumer group, about a table that takes no rows. */
class StalledTableIT {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(6);

  private final Environment environment = TestEnvironment.get();
  private final String prefix = uniqueName("stall");
  private final String slow = prefix + "_slow";
  private final String quick = prefix + "_quick";
  @AutoClose private final Warehouse warehouse = new Warehouse();
  private final Map<String, String> settings = warehouse.sinkSettings(prefix + "_.*");

  @BeforeEach
  void createTopics() {
    environment.topics().create(slow, 1);
    environment.topics().create(quick, 1);
  }

  @Test
  void aBacklogBeyondTheBudgetHoldsUpNoOtherTableAndNoPoll() throws Exception {
    settings.put("buffer.bytes", Integer.toString(1 << 20));
    settings.put("consumer.override.max.poll.interval.ms", Long.toString(POLL_INTERVAL.toMillis()));
    try (Connector sink = environment.connect().deploy(uniqueName("sink"), settings)) {
      environment.topics().sendText(slow, List.of("{\"id\": 0}"));
      Commits.awaitAll(sink, slow);
      List<String> members = members(sink);

      warehouse.faults().holdSchema(slow);
      environment
          .topics()
          .sendText(slow, Collections.nCopies(800, "{\"added\": \"" + "x".repeat(10_000) + "\"}"));
      sink.await("the new column", () -> warehouse.hasColumn(slow, "added"));
      assertThat(
              Waiting.within(POLL_INTERVAL.plusSeconds(2), () -> warehouse.rows(slow).size() > 1))
          .isFalse();
      environment.topics().sendText(quick, List.of("{\"id\": 1}"));
      warehouse.awaitRows(sink, quick, 1);
      assertThat(Commits.of(sink, slow)).containsExactly(entry(0, 1L));

      warehouse.faults().releaseSchema(slow);
      Commits.awaitAll(sink, slow);
      assertThat(warehouse.rows(slow)).hasSize(801);
      assertThat(members(sink)).isEqualTo(members).hasSize(1);
    }
  }

  @Test
  void aDroppedTableIsMadeAgainButADenialFailsTheTaskByName() {
    try (Connector sink = environment.connect().deploy(uniqueName("sink"), settings)) {
      environment.topics().sendText(slow, List.of("{\"id\": 1}"));
      Commits.awaitAll(sink, slow);

      warehouse.dropTable(slow);
      environment.topics().sendText(slow, List.of("{\"id\": 2}"));
      Commits.awaitAll(sink, slow);
      assertThat(warehouse.select(slow, "id")).containsExactly("2");

      warehouse.faults().deny(Permission.UPDATE_DATA, slow);
      environment.topics().sendText(slow, List.of("{\"id\": 3}"));
      assertThat(sink.awaitFailure()).contains(slow, "bigquery.tables.updateData");
      assertThat(Commits.of(sink, slow)).containsExactly(entry(0, 2L));
    }
  }

  @Test
  void aCleanStopCommitsTheRowsThatWereInFlight() {
    try (Connector sink = environment.connect().deploy(uniqueName("sink"), settings)) {
      environment.topics().sendText(slow, List.of("{\"id\": 1}"));
      Commits.awaitAll(sink, slow);
      warehouse.faults().holdAppends(slow);
      environment.topics().sendText(slow, List.of("{\"id\": 2}"));
      sink.await("the append", () -> warehouse.faults().waitingAppends() == 1);
      warehouse.faults().latency(Duration.ofSeconds(2));
      warehouse.faults().releaseAppends(slow);

      sink.stop();

      Waiting.until("the last commit", () -> Commits.of(sink, slow).get(0) == 2L);
      assertThat(warehouse.select(slow, "id")).containsExactly("1", "2");
    }
  }

  private List<String> members(Connector sink) throws Exception {
    String group = "connect-" + sink.name();
    return environment
        .topics()
        .admin()
        .describeConsumerGroups(List.of(group))
        .all()
        .get()
        .get(group)
        .members()
        .stream()
        .map(MemberDescription::consumerId)
        .toList();
  }
}
