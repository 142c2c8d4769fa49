package dev.spanline.sink.event;

import static dev.spanline.sink.event.Decoding.table;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FiltersTest {
  private static final String EVENT =
      """
      {"op":"c","after":{"Id":1,"Email":"a@x.test","Born":7},\
      "source":{"connector":"postgresql","schema":"Shop","table":"Customers","lsn":1}}""";

  private final Decoding decoding =
      new Decoding(
          table("Customers", "*Id INT64", "Email STRING(99)", "Born INT64"),
          table("people", "*Id INT64", "mail STRING(99)", "Born STRING(99)"));

  @ParameterizedTest
  @ValueSource(strings = {"email", " EMAIL ", "customers.email", "shop.CUSTOMERS.Email"})
  void aColumnIsDroppedInAnyCaseAndWithOrWithoutItsTable(String entry) {
    assertThat(decoding.with("mapping.drop.columns", entry).rows(EVENT))
        .isEqualTo("UPSERT Customers Id=1 Born=7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"customers", "SHOP.customers"})
  void aTableIsDroppedInAnyCase(String entry) {
    assertThat(decoding.with("mapping.drop.tables", entry).rows(EVENT)).isEmpty();
  }

  @Test
  void overridesAndTypesMatchInAnyCase() {
    decoding
        .with("mapping.table.overrides", "[{customers, people}]")
        .with(
            "mapping.column.overrides",
            "[{CUSTOMERS.email, customers.mail}, {Customers.id, Customers.id}]")
        .with("mapping.column.types", "customers.born:date");

    assertThat(decoding.rows(EVENT)).isEqualTo("UPSERT people Id=1 mail=a@x.test Born=1970-01-08");
  }

  @Test
  void anExactSpellingWinsAmongOverrides() {
    decoding.with("mapping.table.overrides", "[{CUSTOMERS, people}, {Customers, Customers}]");

    assertThat(decoding.rows(EVENT)).startsWith("UPSERT Customers");
  }

  @Test
  void entriesThatNoEventMatchesAreReportedOnceWithTheNamesThatWereSeen() {
    decoding
        .with("mapping.drop.columns", "born, Customers.Emial, fax, unread.x")
        .with("mapping.drop.tables", "custmers")
        .rows(EVENT);

    assertThat(decoding.unmatchedAt(Instant.EPOCH)).isEmpty();
    assertThat(decoding.unmatchedAt(Instant.EPOCH.plusSeconds(6)))
        .containsOnlyKeys("Customers.Emial", "fax", "custmers")
        .hasEntrySatisfying(
            "Customers.Emial", known -> assertThat(known).contains("Customers.Email"));
    assertThat(decoding.unmatchedAt(Instant.EPOCH.plusSeconds(60))).isEmpty();
  }
}
