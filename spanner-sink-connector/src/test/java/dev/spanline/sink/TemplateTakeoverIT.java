package dev.spanline.sink;

import static dev.spanline.sink.Datastream.SECOND;
import static dev.spanline.sink.Datastream.delete;
import static dev.spanline.sink.Datastream.mysql;
import static dev.spanline.sink.Datastream.oracle;
import static dev.spanline.sink.Datastream.postgres;
import static dev.spanline.sink.Datastream.upsert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Starts from shadow tables and rows as the Dataflow template leaves them. */
class TemplateTakeoverIT {
  private static final String TABLE =
      "CREATE TABLE t (id INT64 NOT NULL, v STRING(9)) PRIMARY KEY (id)";
  private static final String MYSQL = "log_file STRING(MAX), log_position INT64";
  private static final String ROWS = "SELECT * FROM t ORDER BY id";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void mySqlContinuesAndLeavesRowsThatTheTemplateCanRead(boolean separate) {
    try (Databases databases = left(separate, MYSQL);
        RunningTask task = databases.start()) {
      databases
          .target()
          .dml("INSERT t (id, v) VALUES (1, 'kept'), (2, 'kept'), (3, 'old'), (5, 'dump')");
      databases
          .shadows()
          .dml(
              ("INSERT shadow_t (id, timestamp, log_file, log_position) VALUES"
                      + " (1, %1$d, 'bin.000002', 50), (2, %1$d, 'bin.000002', 50),"
                      + " (3, %1$d, 'bin.999999', 50), (4, %1$d, 'bin.000002', 50), (5, %1$d + 9, '', 0)")
                  .formatted(SECOND));

      task.apply(
          mysql("t", "UPDATE", "bin.000001", 900, "'id':1,'v':'older'"),
          mysql("t", "UPDATE", "bin.000002", 50, "'id':2,'v':'tie'"),
          mysql("t", "UPDATE", "bin.1000000", 4, "'id':3,'v':'new'"),
          mysql("t", "INSERT", "bin.000002", 49, "'id':4,'v':'deleted'"),
          mysql("t", "UPDATE", "bin.000001", 4, "'id':5,'v':'new'"));

      assertThat(databases.rows(ROWS)).containsExactly("1 kept", "2 kept", "3 new", "5 new");
      assertThat(
              databases.shadowRows(
                  "SELECT timestamp, log_file, log_position FROM shadow_t WHERE id = 3"))
          .containsExactly(SECOND + " bin.1000000 4");
    }
  }

  @Test
  void theTemplateMayTakeARowBackAndHandItOverAgain() {
    try (Databases databases = left(false, MYSQL);
        RunningTask task = databases.start()) {
      task.apply(upsert("t", 10, "'id':1,'v':'ours'"));
      databases
          .target()
          .dml(
              "UPDATE t SET v = 'theirs' WHERE id = 1",
              "UPDATE shadow_t SET log_position = 30 WHERE id = 1");
      task.apply(upsert("t", 20, "'id':1,'v':'older'"));

      assertThat(databases.rows(ROWS)).containsExactly("1 theirs");
    }
  }

  @Test
  void postgreSqlComparesSecondsAndThenTheLsnAsANumber() {
    try (Databases databases = left(false, "lsn STRING(MAX)");
        RunningTask task = databases.start()) {
      databases
          .target()
          .dml(
              "INSERT shadow_t (id, timestamp, lsn) VALUES (1, 70, '9/FF'), (2, 70, '9/FF'), (3, 70, '')");

      task.apply(
          postgres("public", "t", "UPDATE", 70, "10/0", "'id':1,'v':'new'"),
          postgres("public", "t", "UPDATE", 69, "10/0", "'id':2,'v':'older'"),
          postgres("public", "t", "UPDATE", 70, "0/1", "'id':3,'v':'new'"));

      assertThat(databases.rows(ROWS)).containsExactly("1 new", "3 new");
      assertThat(databases.rows("SELECT timestamp, lsn FROM shadow_t WHERE id = 1"))
          .containsExactly("70 10/0");
    }
  }

  @Test
  void oracleBreaksTheTiesThatTheTemplateLosesAndCountsTheRest() {
    try (Databases databases = left(false, "scn INT64");
        RunningTask task = databases.start()) {
      databases.target().dml("INSERT shadow_t (id, timestamp, scn) VALUES (1, 70, 5)");

      task.apply(oracle("t", 70, 6, "0x01.02", 1, "'id':1,'v':'first'"));
      task.apply(oracle("t", 70, 6, "0x01.03", 0, "'id':1,'v':'third'"));
      task.apply(oracle("t", 70, 6, "0x01.02", 2, "'id':1,'v':'second'"));
      task.apply(oracle("t", 70, 6, "0x01.03", 0, "'id':1,'v':'third'"));
      task.apply(oracle("t", 70, 6, "0x01.03", 0, "'id':1,'v':'twin'"));

      assertThat(databases.rows(ROWS)).containsExactly("1 third");
      assertThat(databases.rows("SELECT timestamp, scn FROM shadow_t")).containsExactly("70 6");
      assertThat(task.metric("stale-events-total")).isEqualTo(2);
      assertThat(task.metric("tied-events-total")).isEqualTo(1);
    }
  }

  @Test
  void anotherKindOfSourceIsRefused() {
    try (Databases databases = left(false, "scn INT64");
        RunningTask task = databases.start()) {
      task.apply(
          upsert("t", 1, "'id':1,'v':'mysql'"), oracle("t", 70, 6, "", 0, "'id':2,'v':'oracle'"));

      assertThat(databases.rows(ROWS)).containsExactly("2 oracle");
      assertThat(task.deadLetters())
          .singleElement()
          .asString()
          .contains("MySQL", "Oracle", "shadow_t");
    }
  }

  @Test
  void aChildOlderThanADeleteThatTheTemplateAppliedDoesNotWait() {
    try (Databases databases = left(false, MYSQL);
        RunningTask task = databases.start()) {
      databases
          .target()
          .ddl(
              "CREATE TABLE c (id INT64 NOT NULL, n INT64) PRIMARY KEY (id, n), INTERLEAVE IN PARENT t ON DELETE CASCADE");
      databases
          .target()
          .dml(
              "INSERT shadow_t (id, timestamp, log_file, log_position) VALUES (1, 1, 'bin.000001', 9)");

      task.apply(upsert("c", 8, "'id':1,'n':1"));

      assertThat(task.deadLetters()).isEmpty();
      assertThat(task.metric("stale-events-total")).isEqualTo(1);
    }
  }

  @Test
  void withoutLeaveToAlterTablesTheTemplatesColumnsServe() {
    try (Databases databases = left(false, MYSQL);
        RunningTask task =
            databases.start("shadow.tables.create", "false", "shadow.table.prefix", "shadow")) {
      task.apply(delete("t", 2, "'id':1"), upsert("t", 2, "'id':2,'v':'a'"));
      task.apply(upsert("t", 1, "'id':1,'v':'older'"));

      assertThat(databases.rows(ROWS)).containsExactly("2 a");
      assertThat(databases.target().query("SELECT * FROM shadow_t").get(0))
          .containsOnlyKeys("id", "timestamp", "log_file", "log_position");
    }
  }

  @Test
  void withoutLeaveToCreateTablesTheTaskStopsWithTheStatementToRun() {
    try (Databases databases = Databases.googleSql(false, TABLE);
        RunningTask task = databases.start("shadow.tables.create", "false")) {
      assertThatThrownBy(() -> task.apply(upsert("t", 1, "'id':1")))
          .hasMessageContaining(
              "CREATE TABLE IF NOT EXISTS `shadow_t` (`id` INT64 NOT NULL, `timestamp` INT64,"
                  + " `log_file` STRING(MAX), `log_position` INT64, `spanline_position` STRING(MAX),"
                  + " `spanline_cleared` STRING(MAX), `spanline_patches` STRING(MAX)) PRIMARY KEY (`id`)");
      assertThat(task.committable()).isZero();
    }
  }

  private static Databases left(boolean separate, String sequenceColumns) {
    Databases databases = Databases.googleSql(separate, TABLE);
    databases
        .shadows()
        .ddl(
            "CREATE TABLE shadow_t (id INT64 NOT NULL, timestamp INT64, %s) PRIMARY KEY (id)"
                .formatted(sequenceColumns));
    return databases;
  }
}
