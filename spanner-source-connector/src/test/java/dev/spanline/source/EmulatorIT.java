package dev.spanline.source;

import static dev.spanline.source.TestWorker.after;
import static dev.spanline.source.TestWorker.source;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.cloud.spanner.Dialect;
import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.Mutation;
import dev.spanline.sandbox.spanner.SpannerEmulator;
import dev.spanline.sandbox.spanner.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The source against Google's emulator. */
class EmulatorIT {
  private static final String STREAM = "CREATE CHANGE STREAM changes FOR ALL";

  @ParameterizedTest
  @EnumSource(Dialect.class)
  void publishesCompleteRowsWhileTheSchemaChanges(Dialect dialect) {
    String text = dialect == Dialect.POSTGRESQL ? "text" : "STRING(MAX)";
    try (TestDatabase db =
            SpannerEmulator.shared().createDatabase(dialect, table(dialect, "t"), STREAM);
        TestWorker worker = new TestWorker(db.settings()).startAndSettle()) {
      db.write(insert("t", 1).set("a").to("a1").set("b").to("b1").build());
      db.write(update("t", 1).set("a").to("a2").build());
      db.ddl("ALTER TABLE t ADD COLUMN c " + text, table(dialect, "u"));
      db.write(update("t", 1).set("c").to("c1").build());
      db.write(insert("u", 7).build());
      db.ddl("ALTER TABLE t DROP COLUMN b");
      db.write(update("t", 1).set("a").to("a3").build());
      Instant last = db.write(Mutation.delete("t", Key.of(1)));

      assertThat(worker.changesThrough(last))
          .map(TestWorker::brief)
          .containsExactly(
              "c t {id=1, a=a1, b=b1}",
              "u t {id=1, a=a2, b=b1}",
              "u t {id=1, a=a2, b=b1, c=c1}",
              "c u {id=7, a=null, b=null}",
              "u t {id=1, a=a3, c=c1}",
              "d t {id=1, a=a3, c=c1}");
      assertThat(worker.records()).filteredOn(record -> record.value() == null).hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource(Dialect.class)
  void snapshotAndStreamGiveEveryTypeTheSameSchemaAndValue(Dialect dialect) {
    boolean postgres = dialect == Dialect.POSTGRESQL;
    String ddl =
        postgres
            ? "CREATE TABLE t (id bigint PRIMARY KEY, b boolean, f real, d double precision, n numeric, s varchar(9), y bytea, j jsonb, day date, ts timestamptz, list bigint[], words varchar(9)[], twice bigint GENERATED ALWAYS AS (id * 2) STORED)"
            : "CREATE TABLE t (id INT64, b BOOL, f FLOAT32, d FLOAT64, n NUMERIC, s STRING(9), y BYTES(9), j JSON, day DATE, ts TIMESTAMP, list ARRAY<INT64>, words ARRAY<STRING(9)>, twice INT64 AS (id * 2) STORED) PRIMARY KEY (id)";
    String insert =
        "INSERT INTO t (id, b, f, d, n, s, y, j, day, ts, list, words) VALUES (%d, true, "
            + (postgres
                ? "0.1::real, 2.5, 1.5, 'é', 'abc', '{\"a\": 1}', '2024-01-31', '2024-01-31T01:02:03Z', '{1,2}', '{x}')"
                : "CAST(0.1 AS FLOAT32), 2.5, 1.5, 'é', b'abc', JSON '{\"a\": 1}', '2024-01-31', '2024-01-31T01:02:03Z', [1, 2], ['x'])");
    try (TestDatabase db = SpannerEmulator.shared().createDatabase(dialect, ddl, STREAM);
        TestWorker worker = new TestWorker(db.settings(), "snapshot.mode", "initial")) {
      db.dml(insert.formatted(1));
      worker.startAndSettle();

      List<Struct> changes = worker.changesThrough(db.dml(insert.formatted(2)));

      assertThat(changes).map(change -> change.get("op")).containsExactly("r", "c");
      assertThat(changes.get(1).schema()).isSameAs(changes.get(0).schema());
      assertThat(changes.get(1).getStruct("after").put("id", 1L))
          .isEqualTo(changes.get(0).getStruct("after"));
      assertThat(after(changes.get(0))).doesNotContainKey("twice").doesNotContainValue(null);
    }
  }

  /** The emulator hands a key to an unrelated partition at about every second change. */
  @Test
  void keepsOrderThroughABacklogOfPartitionChangesAndRestartsOnAnyNumberOfTasks() {
    try (TestDatabase db =
            SpannerEmulator.shared()
                .createDatabase(table(Dialect.GOOGLE_STANDARD_SQL, "t"), STREAM);
        TestWorker worker = new TestWorker(db.settings(), "tasks.max", "2").startAndSettle()) {
      worker.close();
      List<String> written = new ArrayList<>(List.of("0"));
      Instant first = db.write(insert("t", 1).set("a").to("0").build());
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(50))
          .atMost(Duration.ofMinutes(2))
          .until(
              () -> {
                String value = Integer.toString(written.size());
                written.add(value);
                return db.write(update("t", 1).set("a").to(value).build())
                    .isAfter(first.plusSeconds(13));
              });

      for (int round = 1; round <= 4; round++) {
        worker
            .start("tasks.max", Integer.toString(1 + round % 3))
            .crashAfter(written.size() * round / 5);
      }
      List<Struct> changes = worker.start().changesThrough(db.write(insert("t", 2).build()));

      assertThat(changes.subList(0, changes.size() - 1))
          .map(change -> after(change).get("a"))
          .isEqualTo(written);
      assertThat(changes.stream().map(one -> source(one).get("partition_token")).distinct())
          .hasSizeGreaterThan(2);
    }
  }

  @Test
  void publishesATableWithNoKeyColumns() {
    try (TestDatabase db =
            SpannerEmulator.shared()
                .createDatabase("CREATE TABLE one (a INT64, b INT64) PRIMARY KEY ()", STREAM);
        TestWorker worker = new TestWorker(db.settings(), "snapshot.mode", "initial")) {
      db.dml("INSERT INTO one (a, b) VALUES (1, 2)");
      worker.start().crashAfter(1);
      worker.start();
      db.write(Mutation.newUpdateBuilder("one").set("a").to(3).build());
      db.dml("DELETE FROM one WHERE true");

      assertThat(worker.changesThrough(db.dml("INSERT INTO one (a) VALUES (4)")))
          .map(TestWorker::brief)
          .containsExactly(
              "r one {a=1, b=2}", "u one {a=3, b=2}", "d one {a=3, b=2}", "c one {a=4, b=null}");
    }
  }

  @Test
  void failsWhenTheStreamWasDroppedAndMadeAgain() {
    try (TestDatabase db =
            SpannerEmulator.shared()
                .createDatabase(table(Dialect.GOOGLE_STANDARD_SQL, "t"), STREAM);
        TestWorker worker = new TestWorker(db.settings()).startAndSettle()) {
      worker.changesThrough(db.write(insert("t", 1).build()));
      worker.close();
      db.ddl("DROP CHANGE STREAM changes");
      db.ddl(STREAM);

      assertThat(worker.start().failure()).hasMessageContainingAll("were missed", "rewind");
    }
  }

  private static String table(Dialect dialect, String name) {
    return dialect == Dialect.POSTGRESQL
        ? "CREATE TABLE " + name + " (id bigint PRIMARY KEY, a text, b text)"
        : "CREATE TABLE " + name + " (id INT64, a STRING(MAX), b STRING(MAX)) PRIMARY KEY (id)";
  }

  private static Mutation.WriteBuilder insert(String table, long id) {
    return Mutation.newInsertBuilder(table).set("id").to(id);
  }

  private static Mutation.WriteBuilder update(String table, long id) {
    return Mutation.newUpdateBuilder(table).set("id").to(id);
  }
}
