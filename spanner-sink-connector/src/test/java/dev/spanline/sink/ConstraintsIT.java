package dev.spanline.sink;

import static dev.spanline.sink.Datastream.delete;
import static dev.spanline.sink.Datastream.upsert;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Interleaving, foreign keys, unique indexes and checks, on the emulator. */
@ParameterizedClass(name = "{0}, separate shadow database: {1}")
@CsvSource({"GOOGLE_STANDARD_SQL, false", "POSTGRESQL, true"})
class ConstraintsIT {
  private static final String[] GOOGLE_SQL = {
    "CREATE TABLE p (id INT64 NOT NULL, u STRING(20), CONSTRAINT not_banned CHECK (u != 'banned')) PRIMARY KEY (id)",
    "CREATE UNIQUE NULL_FILTERED INDEX by_u ON p (u)",
    "CREATE TABLE c (id INT64 NOT NULL, n INT64) PRIMARY KEY (id, n), INTERLEAVE IN PARENT p ON DELETE CASCADE",
    "CREATE TABLE f (n INT64, owner INT64, CONSTRAINT owned FOREIGN KEY (owner) REFERENCES p (id)) PRIMARY KEY (n)"
  };
  private static final String[] POSTGRESQL = {
    "CREATE TABLE p (id bigint PRIMARY KEY, u varchar(20), CONSTRAINT not_banned CHECK (u != 'banned'))",
    "CREATE UNIQUE INDEX by_u ON p (u) WHERE u IS NOT NULL",
    "CREATE TABLE c (id bigint, n bigint, PRIMARY KEY (id, n)) INTERLEAVE IN PARENT p ON DELETE CASCADE",
    "CREATE TABLE f (n bigint PRIMARY KEY, owner bigint, CONSTRAINT owned FOREIGN KEY (owner) REFERENCES p (id))"
  };

  @Parameter(0)
  Dialect dialect;

  @Parameter(1)
  boolean separate;

  private Databases databases;

  @BeforeEach
  void create() {
    databases =
        Databases.create(
            dialect, separate, dialect == Dialect.POSTGRESQL ? POSTGRESQL : GOOGLE_SQL);
  }

  @AfterEach
  void drop() {
    databases.close();
  }

  @Test
  void childrenWaitForTheirParentsWhileOtherRowsFlowAndHoldTheOffset() {
    try (RunningTask task = databases.start()) {
      task.publish(
          List.of(
              upsert("p", 1, "'id':2"),
              upsert("c", 3, "'id':1,'n':1"),
              upsert("f", 4, "'n':1,'owner':1"),
              upsert("f", 5, "'n':2,'owner':null")));
      task.pollUntil(() -> task.metric("waiting-events") == 2);
      assertThat(databases.rows("SELECT n FROM f")).containsExactly("2");
      assertThat(task.committable()).isEqualTo(1);

      task.apply(upsert("p", 2, "'id':1"));

      assertThat(databases.rows("SELECT * FROM c")).containsExactly("1 1");
      assertThat(databases.rows("SELECT n FROM f")).containsExactlyInAnyOrder("1", "2");
      assertThat(task.metric("buffered-bytes")).isZero();
    }
  }

  @Test
  void moreChildrenThanFitInMemoryAreFetchedAgain() {
    try (RunningTask task = databases.start("wait.max.events", "10")) {
      task.publish(
          IntStream.range(0, 300).mapToObj(n -> upsert("c", 9, "'id':1,'n':" + n)).toList());
      task.pollUntil(() -> task.metric("deferred-records") == 290);

      task.apply(upsert("p", 2, "'id':1"));

      assertThat(databases.rows("SELECT COUNT(*) AS n FROM c")).containsExactly("300");
    }
  }

  @Test
  void aDeleteWaitsForTheRowsThatReferToIt() {
    try (RunningTask task = databases.start()) {
      task.apply(
          upsert("p", 1, "'id':1"), upsert("p", 1, "'id':2"), upsert("f", 2, "'n':1,'owner':1"));
      task.publish(List.of(delete("p", 4, "'id':1"), delete("p", 4, "'id':2")));
      task.pollUntil(() -> task.metric("waiting-events") == 1);
      assertThat(databases.rows("SELECT id FROM p")).containsExactly("1");

      task.apply(delete("f", 3, "'n':1"));

      assertThat(databases.rows("SELECT id FROM p")).isEmpty();
    }
  }

  @Test
  void aPassingClashInAUniqueIndexWaits() {
    try (RunningTask task = databases.start()) {
      task.apply(upsert("p", 1, "'id':1,'u':'a'"));
      task.publish(List.of(upsert("p", 3, "'id':2,'u':'a'")));
      task.pollUntil(() -> task.metric("waiting-events") == 1);

      task.apply(upsert("p", 2, "'id':1,'u':'b'"));

      assertThat(databases.rows("SELECT * FROM p ORDER BY id")).containsExactly("1 b", "2 a");
    }
  }

  @Test
  void aCascadeTakesOlderChildrenAndSparesNewerOnes() {
    try (RunningTask task = databases.start()) {
      task.apply(
          upsert("p", 1, "'id':1"), upsert("c", 2, "'id':1,'n':2"), upsert("c", 6, "'id':1,'n':6"));
      task.publish(List.of(delete("p", 4, "'id':1")));
      task.pollUntil(() -> task.metric("waiting-events") == 1);

      task.apply(upsert("p", 5, "'id':1"));
      task.apply(upsert("c", 3, "'id':1,'n':3"));

      assertThat(databases.rows("SELECT * FROM c")).containsExactly("1 6");
      assertThat(task.deadLetters()).isEmpty();
    }
  }

  @Test
  void badRecordsAreSetAsideWithTheirCauseAndWithoutTheirValues() {
    try (RunningTask task = databases.start("wait.timeout.ms", "300")) {
      task.apply(upsert("p", 1, "'id':1,'u':'secret'"));
      task.apply(
          upsert("p", 2, "'id':2,'u':'fine'"),
          upsert("p", 3, "'id':987654,'u':'banned'"),
          upsert("p", 4, "'id':987655,'u':'secret'"),
          upsert("c", 5, "'id':987656,'n':1"),
          "not an event",
          upsert("c", 6, "'id':2,'n':1"));

      assertThat(databases.rows("SELECT id FROM p ORDER BY id")).containsExactly("1", "2");
      assertThat(databases.rows("SELECT * FROM c")).containsExactly("2 1");
      assertThat(databases.shadowRows("SELECT id FROM shadow_p")).hasSize(2);
      assertThat(task.deadLetters())
          .hasSize(4)
          .anyMatch(text -> text.matches(".*offset 2 .*check constraint.*not_banned.*"))
          .anyMatch(text -> text.matches(".*offset 3 .*unique index.*by_u.*wait.timeout.ms.*"))
          .anyMatch(text -> text.matches(".*offset 4 .*no parent row in table p.*"))
          .noneMatch(text -> text.contains("secret") || text.contains("98765"));
    }
  }
}
