package dev.spanline.sink;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A target that starts empty, and tables without keys. */
class EvolutionIT {
  private static final String[] EVOLVING = {
    "target.tables.create", "true", "target.columns.add", "true"
  };

  private long position;

  @ParameterizedTest
  @EnumSource(Dialect.class)
  void racingTasksCreateATableAndAddItsColumns(Dialect dialect) {
    try (Databases databases = Databases.create(dialect, dialect == Dialect.POSTGRESQL);
        RunningTask one = databases.start(EVOLVING);
        RunningTask other = databases.start(EVOLVING)) {
      String types =
          "'id':'decimal(9,2)','first name':'string','at':'timestamp-micros','wide':'decimal(60,30)','days':'date[]'";
      CompletableFuture<Void> race =
          CompletableFuture.runAsync(
              () ->
                  other.apply(
                      loaded(
                          "t",
                          types,
                          "'id':'2.00','first name':null,'at':null,'wide':null,'days':null")));
      one.apply(
          loaded(
              "t",
              types,
              "'id':'1.50','first name':'Ada','at':1,'wide':'0.1234567890123','days':[1,null]"),
          loaded("t", types + ",'n':'long'", "'id':'3.00','n':7"));
      race.join();

      assertThat(one.deadLetters()).isEmpty();
      assertThat(other.deadLetters()).isEmpty();
      assertThat(
              databases.rows(
                  "SELECT t.first_name, t.at, t.wide, t.days, t.n FROM t ORDER BY id"
                      .replace(".at", dialect == Dialect.POSTGRESQL ? ".at" : ".`at`")))
          .containsExactly(
              "Ada 1970-01-01T00:00:00.000001Z 0.1234567890123 [1970-01-02, null] null",
              "null null null null null",
              "null null null null 7");
    }
  }

  @Test
  void whatCannotBeMadeIsADeadLetterAndOtherTablesGoOn() {
    try (Databases databases =
            Databases.googleSql(
                false,
                "CREATE TABLE a (id INT64) PRIMARY KEY (id)",
                "CREATE INDEX taken ON a (id DESC)");
        RunningTask task = databases.start(EVOLVING)) {
      task.apply(
          loaded("taken", "'id':'long'", "'id':1"),
          Datastream.upsert("untyped", 1, "'id':1"),
          loaded("a", "'id':'long'", "'id':1"),
          loaded("a", "'id':'long'", "'id':2").replace("\"db\"", "\"other\""));

      assertThat(databases.rows("SELECT id FROM a")).containsExactly("1");
      assertThat(task.deadLetters())
          .satisfiesExactlyInAnyOrder(
              letter ->
                  assertThat(letter)
                      .contains("Table taken cannot be created or altered", "CREATE TABLE"),
              letter -> assertThat(letter).contains("carries no types"),
              letter -> assertThat(letter).contains("Both db.a and other.a"));
    }
  }

  @Test
  void aSecondSnapshotReplacesATableWithoutAKey() {
    try (Databases databases =
            Databases.googleSql(
                true, "CREATE TABLE log (row_id STRING(36), v INT64) PRIMARY KEY (row_id)");
        RunningTask task = databases.start()) {
      String insert = keyless("c", "db", 2000, 20, 0, 2);
      task.apply(
          keyless("r", "db", 1000, 10, 0, 1),
          keyless("r", "db", 1000, 10, 0, 1),
          insert,
          insert,
          keyless("r", "shard", 1000, 10, 0, 9),
          keyless("c", "db", 2000, 30, 1, 3),
          keyless("c", "db", 2000, 30, 2, 3));
      assertThat(databases.rows("SELECT v FROM log ORDER BY v"))
          .containsExactly("1", "1", "2", "3", "3", "9");

      task.apply(keyless("r", "db", 5000, 50, 0, 1), keyless("r", "db", 5000, 50, 0, 4));
      task.apply(keyless("c", "db", 4000, 40, 0, 4), keyless("c", "db", 6000, 60, 0, 5));

      assertThat(databases.rows("SELECT v FROM log ORDER BY v"))
          .containsExactly("1", "4", "5", "9");
      assertThat(task.deadLetters()).isEmpty();
    }
  }

  private String keyless(
      String op, String database, long millis, long pos, int totalOrder, int value) {
    return ("{'op':'%s','ts_us':%d,'transaction':{'total_order':%d},'after':{'v':%d},'source':{"
            + "'connector':'mysql','db':'%s','table':'log','ts_ms':%d,'ts_us':1,'file':'b.1','pos':%d}}")
        .formatted(op, ++position, totalOrder, value, database, millis, pos)
        .replace('\'', '"');
  }

  private static String loaded(String table, String types, String row) {
    return Datastream.upsert(table, 1, row)
        .replace("\"log_file", "\"primary_keys\":[\"id\"],\"log_file")
        .replaceFirst(
            "\\{", "{'spanline_load':2,'spanline_types':{%s},".formatted(types).replace('\'', '"'));
  }
}
