package dev.spanline.common.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FilterCheckTest {
  private static final List<String> KNOWN =
      List.of("Orders.Total", "Customers.Name", "Customers.Id", "Customers.Email");

  @Test
  void strictValidationRefusesAnEntryAndGivesTheNearestNames() {
    assertThatThrownBy(reported(Map.of(FilterCheck.STRICT, " TRUE "))::throwIfFailed)
        .hasMessageContaining("columns: The entry 'customers.emial' matches nothing.")
        .hasMessageContaining("nearest names are Customers.Email, ")
        .hasMessageNotContaining("Orders.Total");
  }

  @Test
  void byDefaultItPasses() {
    assertThat(reported(Map.of()).passed()).isTrue();
  }

  private static Validation reported(Map<String, String> settings) {
    Validation validation = new Validation(FilterCheck.KEYS.definition(), settings);
    FilterCheck.report(validation, "columns", "customers.emial", KNOWN);
    return validation;
  }
}
