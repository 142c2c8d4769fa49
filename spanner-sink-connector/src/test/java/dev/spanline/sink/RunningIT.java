package dev.spanline.sink;

import static dev.spanline.sink.Datastream.upsert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Status;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches, several tasks, and schema changes under a running task, on the emulator. */
class RunningIT {
  private static final String TABLE =
      "CREATE TABLE t (id INT64 NOT NULL, v INT64) PRIMARY KEY (id)";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBatchIsOneTransactionInEachDatabase(boolean separate) {
    try (Databases databases = Databases.googleSql(separate, TABLE);
        RunningTask task = databases.start()) {
      task.apply(IntStream.range(0, 500).mapToObj(n -> write(n % 400, n)).toArray(String[]::new));

      assertThat(databases.rows("SELECT COUNT(*) AS n, MIN(v) AS v FROM t"))
          .containsExactly("400 100");
      assertThat(task.metric("transactions-total")).isEqualTo(separate ? 2 : 1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tasksThatRaceOnTheSameKeysEndAtTheNewestEvents(boolean separate) {
    try (Databases databases = Databases.googleSql(separate, TABLE)) {
      List<CompletableFuture<List<String>>> tasks =
          IntStream.range(0, 3)
              .mapToObj(
                  number ->
                      CompletableFuture.supplyAsync(
                          () -> applyEveryThird(databases, number),
                          work -> new Thread(work).start()))
              .toList();

      assertThat(tasks.stream().map(CompletableFuture::join)).allMatch(List::isEmpty);
      assertThat(databases.rows("SELECT v FROM t ORDER BY v"))
          .containsExactly("293", "294", "295", "296", "297", "298", "299");
    }
  }

  @Test
  void tablesAndColumnsThatAreAddedArePickedUp() {
    try (Databases databases = Databases.googleSql(false, TABLE);
        RunningTask task = databases.start()) {
      task.apply(write(1, 1));
      databases.target().ddl("ALTER TABLE t ADD COLUMN w INT64", TABLE.replace(" t ", " u "));

      task.apply(upsert("t", 2, "'id':1,'v':2,'w':3"), upsert("u", 3, "'id':1,'v':4"));

      assertThat(databases.rows("SELECT * FROM t")).containsExactly("1 2 3");
      assertThat(databases.rows("SELECT * FROM u")).containsExactly("1 4");
      assertThat(task.metric("schema-changes-total")).isEqualTo(1);
    }
  }

  @Test
  void aKeyThatIsWidenedIsWidenedInTheShadowTable() {
    try (Databases databases =
            Databases.googleSql(true, "CREATE TABLE t (id STRING(2) NOT NULL) PRIMARY KEY (id)");
        RunningTask task = databases.start()) {
      task.apply(upsert("t", 1, "'id':'ab'"));
      databases.target().ddl("ALTER TABLE t ALTER COLUMN id STRING(9) NOT NULL");

      task.apply(upsert("t", 2, "'id':'abcdef'"));

      assertThat(databases.shadowRows("SELECT id FROM shadow_t ORDER BY id"))
          .containsExactly("ab", "abcdef");
    }
  }

  @Test
  void aColumnThatIsDroppedFailsOnlyTheEventsThatCarryIt() {
    try (Databases databases = Databases.googleSql(false, TABLE);
        RunningTask task = databases.start()) {
      task.apply(write(1, 1));
      databases.target().ddl("ALTER TABLE t DROP COLUMN v");

      task.apply(write(2, 2), upsert("t", 3, "'id':3"));

      assertThat(databases.rows("SELECT * FROM t ORDER BY id")).containsExactly("1", "3");
      assertThat(task.deadLetters()).singleElement().asString().contains("Column v of table t");
    }
  }

  @Test
  void aShadowTableIsNoDestination() {
    try (Databases databases = Databases.googleSql(false, TABLE);
        RunningTask task = databases.start()) {
      task.apply(write(1, 1));
      task.apply(upsert("shadow_t", 2, "'id':1,'log_position':99"));

      assertThat(databases.rows("SELECT log_position FROM shadow_t")).containsExactly("1");
      assertThat(task.deadLetters()).hasSize(1);
    }
  }

  @Test
  void aSpannerThatCannotBeReachedAtTheStartIsTriedAgain() throws IOException {
    try (Databases databases = Databases.googleSql(false, TABLE);
        SpannerProxy proxy =
            new SpannerProxy(databases.target().settings().get("spanner.emulator.host"))) {
      proxy.spoilAnswers(request -> Status.UNAVAILABLE);
      try (RunningTask task = databases.start("spanner.emulator.host", proxy.address())) {
        task.publish(List.of(write(1, 1)));
        task.pollUntil(() -> task.metric("retries-total") > 0);
        proxy.spoilAnswers(request -> Status.OK);

        task.apply();
      }
      assertThat(databases.rows("SELECT * FROM t")).containsExactly("1 1");
    }
  }

  @Test
  void aMissingDatabaseStopsTheTask() {
    try (Databases databases = Databases.googleSql(false, TABLE)) {
      Stream.of(
              new String[] {"spanner.database.id", "nowhere"},
              new String[] {
                "shadow.database.id",
                "nowhere",
                "shadow.instance.id",
                databases.target().instanceName()
              })
          .forEach(
              settings -> {
                try (RunningTask task = databases.start(settings)) {
                  assertThatThrownBy(() -> task.apply(write(1, 1))).hasMessageContaining("nowhere");
                  assertThat(task.deadLetters()).isEmpty();
                }
              });
    }
  }

  private static List<String> applyEveryThird(Databases databases, int first) {
    try (RunningTask task = databases.start("batch.max.events", "10")) {
      task.apply(
          IntStream.iterate(first, n -> n < 300, n -> n + 3)
              .mapToObj(n -> write(n % 7, n))
              .toArray(String[]::new));
      return task.deadLetters();
    }
  }

  private static String write(int id, int position) {
    return upsert("t", position, "'id':%d,'v':%d".formatted(id, position));
  }
}
