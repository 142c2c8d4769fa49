package dev.spanline.source;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import dev.spanline.sandbox.spanner.scripted.Write;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A list never lets through, or holds back, anything in silence. */
class FiltersTest extends ScriptedTest {
  @BeforeEach
  void createDatabase() {
    create(
        Dialect.POSTGRESQL,
        Duration.ZERO,
        "CREATE TABLE \"Customers\" (id bigint PRIMARY KEY, \"Email\" text, \"Änderung\" text)",
        "CREATE TABLE orders (id bigint PRIMARY KEY, email text, \"Customer\" text)",
        STREAM);
    db.write(Write.insert("Customers").set("id", 1), Write.insert("orders").set("id", 1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          EMAIL              ; [id, Änderung] [id, Customer]
          customers.änderung ; [id, Email] [id, email, Customer]
          orders.email       ; [id, Email, Änderung] [id, Customer]
          Cust.*             ; [id] [id, email, Customer]
          Cust\\S*           ; [id] [id, email, Customer]
          """)
  void anExclusionLeavesOutWhatItNamesAndNoMore(String entry, String left) {
    assertThat(problems("filters.strict", "true", "column.exclude.list", entry)).isEmpty();

    List<Struct> changes = drain(worker("column.exclude.list", entry));

    assertThat(
            changes.stream()
                .map(one -> TestWorker.after(one).keySet().toString())
                .collect(joining(" ")))
        .isEqualTo(left);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          column.exclude.list ; Customers.Emial ; nearest names are Customers.Email
          column.exclude.list ; Emial           ; nearest names are Email
          column.include.list ; Email           ; matches nothing
          table.include.list  ; erp.Customers   ; nearest names are Customers
          table.exclude.list  ; order           ; nearest names are orders
          column.exclude.list ; orders.id       ; key columns [orders.id]
          column.exclude.list ; ID              ; always published
          """)
  void anEntryWithNoEffectIsRefusedIfStrictAndElseLogged(String key, String entry, String hint) {
    assertThat(problems("filters.strict", "true", key, entry))
        .containsOnlyKeys(key)
        .extractingByKey(key)
        .asString()
        .contains(entry, hint);
    assertThat(problems(key, entry)).isEmpty();

    try (CapturedLog log = new CapturedLog()) {
      drain(worker(key, entry));
      assertThat(log.text()).contains(key, entry, hint);
    }
  }
}
