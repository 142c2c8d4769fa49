package dev.spanline.sink;

import static dev.spanline.sink.Datastream.delete;
import static dev.spanline.sink.Datastream.upsert;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.spanner.v1.CommitRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Chains of rows, and rows that must share a commit, on the emulator. */
class DependentRowsIT {
  private static final String[] DDL = {
    "CREATE TABLE t (id INT64, r INT64) PRIMARY KEY (id)",
    "CREATE UNIQUE INDEX by_r ON t (r)",
    "CREATE TABLE l (id INT64, prev INT64, FOREIGN KEY (prev) REFERENCES l (id)) PRIMARY KEY (id)"
  };
  private static final int ROWS = 120;
  private static final int MOST_COMMITS = 30;

  private final Databases databases = Databases.googleSql(false, DDL);
  private final SpannerProxy proxy;

  DependentRowsIT() throws IOException {
    proxy = new SpannerProxy(databases.target().settings().get("spanner.emulator.host"));
  }

  @AfterEach
  void close() {
    proxy.close();
    databases.close();
  }

  @ParameterizedTest(name = "a backfill, whose positions are equal: {0}")
  @ValueSource(booleans = {false, true})
  void aShuffledChainIsInsertedAndDeletedInAFewCommits(boolean backfill) {
    try (RunningTask task = start("60000")) {
      task.apply(shuffled(id -> link(id, id == 0 ? null : id - 1, backfill ? 1 : id + 1)));
      assertThat(databases.rows("SELECT id FROM l")).hasSize(ROWS);
      assertThat(commits()).isLessThan(MOST_COMMITS);

      task.apply(shuffled(id -> delete("l", backfill ? 1000 : 1000 - id, "'id':" + id)));
      assertThat(databases.rows("SELECT id FROM l")).isEmpty();
      assertThat(commits()).isLessThan(2 * MOST_COMMITS);
    }
  }

  @Test
  void aRingOfForeignKeysSharesACommitThatIsLargerThanABatch() {
    try (RunningTask task = start("60000")) {
      task.apply(shuffled(id -> link(id, (id + 1) % ROWS, 1)));

      assertThat(databases.rows("SELECT id FROM l")).hasSize(ROWS);
      assertThat(commits()).isLessThan(MOST_COMMITS);
    }
  }

  @ParameterizedTest(name = "one ring, not pairs: {0}")
  @ValueSource(booleans = {false, true})
  void uniqueValuesAreExchangedBeyondOneBatchAndBesideARealClash(boolean ring) {
    IntUnaryOperator moved = id -> ring ? (id + 1) % ROWS : ROWS - 1 - id;
    try (RunningTask task = start("60000")) {
      task.apply(shuffled(id -> rank(id, id, 1)));
      task.apply(rank(-1, -1, 1));
      task.publish(List.of(rank(-2, -1, 2)));
      task.publish(List.of(shuffled(id -> rank(id, moved.applyAsInt(id), 2))));
      task.pollUntil(() -> task.metric("rows-written-total") == 2 * ROWS + 1);

      assertThat(databases.rows("SELECT r FROM t WHERE id >= 0 ORDER BY id"))
          .isEqualTo(IntStream.range(0, ROWS).map(moved).mapToObj(String::valueOf).toList());
      assertThat(task.metric("buffered-events")).isOne();
      assertThat(commits()).isLessThan(MOST_COMMITS);
    }
  }

  @Test
  void aValueThatARowOnlyPassesThroughHoldsNothingUp() {
    try (RunningTask task = start("60000")) {
      task.apply(rank(1, 1, 3));
      task.publish(List.of(link(1, 0, 1), rank(2, 1, 1), rank(2, 2, 2)));
      task.pollUntil(() -> task.metric("waiting-events") > 0);

      assertThat(task.metric("buffered-events")).isOne();
      assertThat(databases.rows("SELECT * FROM t ORDER BY id")).containsExactly("1 1", "2 2");
    }
  }

  @Test
  void aRowWhosePartnerIsWithAnotherTaskIsToldSo() {
    try (RunningTask task = start("300")) {
      task.apply(rank(1, 1, 1), rank(2, 2, 1));
      task.apply(rank(1, 2, 2), link(1, 2, 2));

      assertThat(task.deadLetters())
          .hasSize(2)
          .allMatch(text -> text.contains("share a commit") && text.contains("tasks.max=1"))
          .noneMatch(text -> text.contains("Supply the missing event"));
    }
  }

  private RunningTask start(String timeout) {
    return databases.start(
        "spanner.emulator.host",
        proxy.address(),
        "batch.max.events",
        "25",
        "wait.timeout.ms",
        timeout);
  }

  private int commits() {
    return proxy.requests(CommitRequest.class).size();
  }

  private static String[] shuffled(IntFunction<String> event) {
    List<String> events = new ArrayList<>(IntStream.range(0, ROWS).mapToObj(event).toList());
    Collections.shuffle(events, new Random(1));
    return events.toArray(String[]::new);
  }

  private static String link(int id, Integer previous, int position) {
    return upsert("l", position, "'id':" + id + ",'prev':" + previous);
  }

  private static String rank(int id, int rank, int position) {
    return upsert("t", position, "'id':" + id + ",'r':" + rank);
  }
}
