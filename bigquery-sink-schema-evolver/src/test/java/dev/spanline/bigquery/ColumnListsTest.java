package dev.spanline.bigquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnListsTest extends OnStandIn {
  private final Log log = new Log();

  @ParameterizedTest
  @ValueSource(strings = {"customers.email", "EMAIL", "Other.x, CUSTOMERS . Email "})
  void anIgnoredColumnStaysOutInAnyCase(String entry) {
    SpannerTable customers = new SpannerTable("Customers", "*Id INT64", "Email STRING");
    Topic plain = new Topic("cUstomers");
    RunningTask task = bq.task("write.mode=both", "ignored.columns=" + entry);
    task.write(
        customers.insert(1L, "secret"),
        customers.update(1L),
        customers.insert(2L, "secret"),
        customers.delete(2L, "secret"),
        plain.json("{'id':1,'eMail':'secret','EMAIL':'secret'}"));

    assertThat(task.deadLetters).isEmpty();
    for (String table : List.of("Customers", "Customers_changelog", "cUstomers")) {
      assertThat(bq.rows(table)).isNotEmpty().asString().doesNotContain("secret");
    }
  }

  @Test
  void anIgnoredKeyColumnDoesNotReachTheKeysText() {
    RunningTask task = bq.task("write.mode=current_state", "ignored.columns=users.id");

    assertThatThrownBy(() -> task.write(users.insert(1L, "Ada")))
        .hasMessageContainingAll("[Id]", "ignored.columns");
  }

  @Test
  void layoutListsMatchInAnyCase() {
    users.alter("*Id INT64", "City STRING", "Seen TIMESTAMP");
    bq.task("partition.columns=users.seen", "cluster.columns=CITY")
        .write(users.insert(1L, "a", null));

    assertThat(bq.table("Users_changelog").getTimePartitioning().getField()).isEqualTo("Seen");
    assertThat(bq.table("Users_changelog").getClustering().getFields())
        .containsExactly("City", "Id");
  }

  @Test
  void anEntryThatMatchesNothingGetsOneWarningWithTheNearestNames() {
    users.alter("*Id INT64", "Mailbox STRING", "Pager STRING");
    bq.task("ignored.columns=after.Mailbox,users.pager,Telex", "cluster.columns=Users.Mialbox")
        .write(users.insert(1L, "a", "b"))
        .write(new Topic("t").json("{'telex':1,'n':2}"));

    assertThat(log.linesWith("WARN", "ignored.columns", "'after.Mailbox'"))
        .singleElement()
        .asString()
        .contains("nearest names are Users.Mailbox");
    assertThat(log.linesWith("WARN", "cluster.columns", "'Users.Mialbox'"))
        .singleElement()
        .asString()
        .contains("nearest names are Users.Mailbox");
    assertThat(log.linesWith("'users.pager'")).isEmpty();
    assertThat(log.linesWith("WARN", "'Telex'")).hasSize(1);
  }
}
