package dev.spanline.common.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegistryRetriesTest {
  private final Map<String, String> settings =
      new HashMap<>(Map.of("value.converter.schema.registry.url", "http://registry"));

  @Test
  void theDefaultsLackBothKindsOfRetry() {
    settings.put("key.converter.schema.registry.url", "http://registry");

    assertThat(RegistryRetries.missingFrom(settings))
        .containsExactly(
            "key.converter.max.retries=30",
            "value.converter.max.retries=30",
            "errors.retry.timeout=300000");
  }

  @ParameterizedTest
  @CsvSource({
    "30, 1000, 20000, true",
    "16, 1000, 20000, true",
    "15, 1000, 20000, false",
    "30, 1000, 1000, false",
    "1000, 0, 20000, false",
    "2000000000, 1, 1, true",
    "5, 60000, 60000, true",
    "many, 1000, 20000, false"
  })
  void theConvertersOwnRetriesMustAddUpToTwoMinutes(
      String retries, String wait, String longestWait, boolean enough) {
    settings.put("errors.retry.timeout", "-1");
    settings.put("value.converter.max.retries", retries);
    settings.put("value.converter.retries.wait.ms", wait);
    settings.put("value.converter.retries.max.wait.ms", longestWait);

    assertThat(RegistryRetries.missingFrom(settings).isEmpty()).isEqualTo(enough);
  }

  @Test
  void anotherRegistryNeedsConnectsRetriesAndNoRegistryNeedsNone() {
    assertThat(RegistryRetries.missingFrom(Map.of("value.converter.apicurio.registry.url", "x")))
        .containsExactly("errors.retry.timeout=300000");
    assertThat(RegistryRetries.missingFrom(Map.of("value.converter.schemas.enable", "false")))
        .isEmpty();
  }
}
