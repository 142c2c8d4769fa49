package dev.spanline.sink;

import static dev.spanline.sink.Datastream.delete;
import static dev.spanline.sink.Datastream.mysql;
import static dev.spanline.sink.Datastream.postgres;
import static dev.spanline.sink.Datastream.upsert;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys and names of every sort, on the emulator, with shadow tables in either place. */
@ParameterizedClass(name = "separate shadow database: {0}")
@ValueSource(booleans = {false, true})
record KeysIT(boolean separate) {
  private static final String KEY = "b, i, f, s, y, t, d";
  private static final List<String> KEYS =
      List.of(
          "'b':1,'i':-9223372036854775808,'f':1.5,'s':'é 😀','y':'00ff',"
              + "'t':'2024-02-08T08:15:30.123456Z','d':'0001-01-01'",
          "'b':0,'i':0,'f':'NaN','s':'','y':'','t':'9999-12-31T23:59:59Z','d':'2024-02-29'",
          "'b':0,'i':0,'f':'-Infinity','s':'','y':'','t':'1970-01-01T00:00:00Z','d':'2024-02-29'");

  @Test
  void newestWinsForEveryGoogleSqlKeyTypeAndForNullParts() {
    List<String> keys = new ArrayList<>();
    keys.add(KEYS.get(0) + ",'n':100.50");
    keys.add(KEYS.get(1) + ",'n':0.000000001");
    keys.add(KEYS.get(2) + ",'n':1000");
    keys.add("'b':null,'i':null,'f':null,'s':null,'y':null,'t':null,'d':null,'n':null");
    try (Databases databases =
        Databases.googleSql(
            separate,
            "CREATE TABLE k (b BOOL, i INT64, f FLOAT64, s STRING(9), y BYTES(9), t TIMESTAMP,"
                + " d DATE, n NUMERIC, v INT64) PRIMARY KEY ("
                + KEY
                + " DESC, n)")) {
      newestWins(databases, keys);
    }
  }

  @Test
  void newestWinsForEveryPostgreSqlKeyType() {
    try (Databases databases =
        Databases.create(
            Dialect.POSTGRESQL,
            separate,
            "CREATE TABLE k (b boolean, i bigint, f float8, s varchar(9), y bytea, t timestamptz,"
                + " d date, v bigint, PRIMARY KEY ("
                + KEY
                + "))")) {
      newestWins(databases, KEYS);
    }
  }

  private void newestWins(Databases databases, List<String> keys) {
    IntFunction<String[]> writes =
        at -> keys.stream().map(key -> upsert("k", at, key + ",'v':" + at)).toArray(String[]::new);
    try (RunningTask task = databases.start()) {
      task.apply(writes.apply(20));
      task.apply(writes.apply(10));
      assertThat(task.deadLetters()).isEmpty();
      assertThat(databases.rows("SELECT v FROM k")).hasSameSizeAs(keys).containsOnly("20");

      task.apply(keys.stream().map(key -> delete("k", 40, key)).toArray(String[]::new));
      task.apply(writes.apply(30));
      assertThat(databases.rows("SELECT v FROM k")).isEmpty();
      assertThat(databases.shadowRows("SELECT log_position FROM shadow_k"))
          .hasSameSizeAs(keys)
          .containsOnly("40");
      assertThat(task.metric("stale-events-total")).isEqualTo(2 * keys.size());
      assertThat(databases.target().tables().contains("shadow_k")).isEqualTo(!separate);
    }
  }

  @Test
  void aStatementThatShiftsKeysKeepsTheRowThatMovedIn() {
    try (Databases databases =
            Databases.googleSql(
                separate, "CREATE TABLE t (id INT64, v STRING(9)) PRIMARY KEY (id)");
        RunningTask task = databases.start()) {
      task.apply(upsert("t", 1, "'id':1,'v':'a'"), upsert("t", 1, "'id':2,'v':'b'"));
      task.apply(mysql("t", "UPDATE-DELETE", "bin.000001", 2, "'id':2,'v':'b'"));
      task.apply(mysql("t", "UPDATE-INSERT", "bin.000001", 2, "'id':3,'v':'b'"));
      task.apply(mysql("t", "UPDATE-INSERT", "bin.000001", 2, "'id':2,'v':'a'"));
      task.apply(mysql("t", "UPDATE-DELETE", "bin.000001", 2, "'id':1,'v':'a'"));

      assertThat(databases.rows("SELECT * FROM t ORDER BY id")).containsExactly("2 a", "3 b");
    }
  }

  @Test
  void aGeneratedKeyColumnIsComputedBySpannerAndStillNamesTheRow() {
    try (Databases databases =
            Databases.googleSql(
                separate,
                "CREATE TABLE t (id INT64 NOT NULL, shard INT64 AS (MOD(id, 4)) STORED, v INT64)"
                    + " PRIMARY KEY (shard, id)");
        RunningTask task = databases.start()) {
      task.apply(
          upsert("t", 1, "'id':5,'shard':1,'v':null"), upsert("t", 1, "'id':6,'shard':2,'v':1"));
      task.apply(
          delete("t", 2, "'id':5,'shard':1,'v':null"), upsert("t", 2, "'id':6,'shard':2,'v':2"));

      assertThat(task.deadLetters()).isEmpty();
      assertThat(databases.rows("SELECT * FROM t")).containsExactly("6 2 2");
    }
  }

  @Test
  void tablesOfNamedSchemasGetTheirShadowsOneAfterAnother() {
    String table = "CREATE TABLE %s (id INT64, v INT64) PRIMARY KEY (id)";
    List<String> names = List.of("a.t", "b.t", "a.u");
    try (Databases databases =
            Databases.create(
                Dialect.GOOGLE_STANDARD_SQL,
                separate,
                "CREATE SCHEMA a",
                "CREATE SCHEMA b",
                table.formatted("a.t"),
                table.formatted("b.t"),
                table.formatted("a.u"));
        RunningTask task = databases.start()) {
      for (String name : names) {
        String[] parts = name.split("\\.", 2);
        task.apply(postgres(parts[0], parts[1], "UPDATE", 70, "0/2", "'id':1,'v':2"));
        task.apply(postgres(parts[0], parts[1], "UPDATE", 70, "0/1", "'id':1,'v':1"));
      }

      assertThat(task.deadLetters()).isEmpty();
      assertThat(names)
          .allSatisfy(
              name -> assertThat(databases.rows("SELECT * FROM " + name)).containsExactly("1 2"));
    }
  }

  @Test
  void reservedWordsAndNamedSchemasWorkInBothDialects() {
    for (Dialect dialect : Dialect.values()) {
      String quote = dialect == Dialect.POSTGRESQL ? "\"" : "`";
      String table =
          dialect == Dialect.POSTGRESQL
              ? "CREATE TABLE sales.'order' ('select' bigint, 'timestamp' bigint, 'from' bigint,"
                  + " PRIMARY KEY ('select', 'timestamp'))"
              : "CREATE TABLE sales.'order' ('select' INT64, 'timestamp' INT64, 'from' INT64)"
                  + " PRIMARY KEY ('select', 'timestamp')";
      try (Databases databases =
              Databases.create(
                  dialect, separate, "CREATE SCHEMA sales", table.replace("'", quote));
          RunningTask task = databases.start()) {
        IntStream.of(2, 1)
            .forEach(
                at ->
                    task.apply(
                        postgres(
                            "sales",
                            "order",
                            "UPDATE",
                            70,
                            "0/" + at,
                            "'select':1,'timestamp':5,'from':" + at)));

        assertThat(task.deadLetters()).isEmpty();
        assertThat(databases.rows("SELECT * FROM sales.'order'".replace("'", quote)))
            .containsExactly("1 5 2");
        assertThat(databases.shadowRows("SELECT shadow_timestamp, lsn FROM sales.shadow_order"))
            .containsExactly("70 0/2");
      }
    }
  }
}
