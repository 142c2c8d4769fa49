package dev.spanline.bigquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.common.change.SourceInfo;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;

/** Adjusted field names, and tables without key columns. */
class SourceNamesTest extends OnStandIn {
  private static final String BOTH = "write.mode=both";

  @Test
  void anAdjustedFieldFillsTheColumnOfItsOwnName() {
    users.alter("*user+id INT64", "first+name STRING", "pass+word STRING");
    RunningTask task = bq.task(BOTH, "ignored.columns=Users.pass word");
    task.write(
        users.insert(1L, "Ada", "secret"),
        users.insert(2L, "Bob", "secret"),
        users.update(1L, "Eve"),
        users.delete(2L));

    assertThat(task.deadLetters).isEmpty();
    for (String table : List.of("Users", "Users_changelog")) {
      assertThat(bq.columns(table)).containsExactly("user id INTEGER", "first name STRING");
      assertThat(bq.table(table).getClustering().getFields()).startsWith("user id");
    }
    assertThat(bq.select("Users", "user id", "first name", "_metadata_key"))
        .containsExactly("1|Eve|1");
    assertThat(bq.select("Users_changelog", "first name", "_metadata_absent_columns"))
        .containsExactly("Ada|[]", "Bob|[]", "Eve|[pass word]", "null|[first name, pass word]");
  }

  @Test
  void anAdjustedRecordThatHasLostItsColumnsNamesIsRefused() {
    Struct change = users.change("c", 2L, "Bob");
    change.getStruct("source").put(SourceInfo.SPANLINE_FORMAT, SourceInfo.ADJUSTED_NAMES_FORMAT);
    RunningTask task = bq.task().write(users.insert(1L, "Ada"), users.topic.next(change));

    assertThat(task.deadLetters)
        .singleElement()
        .asString()
        .contains("offset 1", "own names", "connect.meta.data=true");
  }

  @Test
  void anAbsentColumnThatIsNoFieldKeepsTheRecordOutOfEveryTable() {
    Struct update = users.change("u", 1L).put("unchanged", List.of("Na me"));
    Struct delete = users.change("d", 1L).put("before_missing", List.of("Na me"));
    RunningTask task = bq.task(BOTH, "ignored.columns=Na me");
    task.write(users.insert(1L, "Ada"), users.topic.next(update), users.topic.next(delete));

    assertThat(bq.select("Users", "Name")).containsExactly("Ada");
    assertThat(bq.select("Users_changelog", "Name")).containsExactly("Ada");
    assertThat(task.deadLetters)
        .hasSize(2)
        .allMatch(letter -> letter.matches(".*'Na me'.*field.name.adjustment.mode.*"));
  }

  @UnderEitherReading
  void aTableWithoutKeyColumnsHasOneCurrentRowAtMost(boolean other) {
    bq.useOtherReadings(other);
    users.alter("V INT64");
    RunningTask task = bq.task(BOTH).write(users.insert(1L), users.update(2L));
    assertThat(bq.select("Users", "V", "_metadata_key")).containsExactly("2|");

    task.write(users.delete());
    assertThat(bq.rows("Users")).isEmpty();

    task.write(users.alter().insert());
    assertThat(bq.select("Users", "V")).containsExactly("null");
    assertThat(bq.select("Users_changelog", "V")).containsExactly("1", "2", "null", "null");
  }

  @Test
  void aTableWithoutAPrimaryKeyCannotHoldTheStateOfOneWithoutKeyColumns() {
    bq.create("Users", Dataset.tableOf("V INTEGER"));
    RunningTask task = bq.task("write.mode=current_state");

    assertThatThrownBy(() -> task.write(users.alter("V INT64").insert(1L)))
        .hasMessageContainingAll("p.d.Users", "primary key");
    assertThat(task.deadLetters).isEmpty();
  }
}
