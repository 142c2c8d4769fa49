package dev.spanline.common.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.common.spanner.SpannerSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValidationTest {
  private static final ConfigDef DEFINITION =
      SpannerSettings.KEYS
          .definition()
          .define("topic.prefix", ConfigDef.Type.STRING, "", ConfigDef.Importance.LOW, "");

  @ParameterizedTest
  @CsvSource({
    "spanner.databse.role, spanner.database.role",
    "spaner.priority, spanner.priority",
    "SPANNER_PRIORITY, spanner.priority",
    "gcp.credentials, gcp.credentials.file",
    "topics.prefix, topic.prefix"
  })
  void namesTheKeyThatATypoWasMeantToBe(String typed, String meant) {
    Validation validation = validation(Map.of(typed, "hunter2"));
    validation.rejectMistypedKeys();

    assertThatThrownBy(validation::throwIfFailed)
        .hasMessage(typed + ": There is no such setting. Did you mean " + meant + "?");
    assertThat(validation.result().configValues().toString()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "topic.creation.default.partitions",
        "topics",
        "tasks.max",
        "transforms.a.type",
        "confluent.license"
      })
  void letsOthersKeysPass(String key) {
    Validation validation = validation(Map.of(key, "1"));
    validation.rejectMistypedKeys();

    assertThat(validation.passed()).isTrue();
  }

  @Test
  void everyMessageNamesItsKeyOnce() {
    Validation validation = validation(Map.of("spanner.emulator.host", "http://localhost"));
    validation.reject("spanner.database.id", "It does not exist.");
    validation.result();

    assertThat(
            validation.result().configValues().stream()
                .flatMap(one -> one.errorMessages().stream()))
        .containsExactlyInAnyOrder(
            "spanner.database.id: It does not exist.",
            "spanner.emulator.host must be host:port, with no scheme.");
  }

  @Test
  void reportsEveryProblemAtOnce() {
    Validation validation =
        validation(
            Map.of("spanner.priority", "urgent", "spanner.emulator.host", "http://localhost"));

    assertThat(validation.areUsable("spanner.instance.id")).isTrue();
    assertThat(validation.areUsable("spanner.instance.id", "spanner.priority")).isFalse();
    assertThatThrownBy(validation::throwIfFailed)
        .hasMessageContainingAll("spanner.priority", "host:port");
  }

  @Test
  void aCheckThatHangsIsReportedAndInterrupted() throws InterruptedException {
    Validation validation = validation(Map.of());
    CountDownLatch interrupted = new CountDownLatch(1);

    validation.checkLive(
        "spanner.endpoint",
        "Spanner",
        Duration.ofSeconds(1),
        () -> {
          try {
            Thread.currentThread().join();
          } catch (InterruptedException e) {
            interrupted.countDown();
          }
        });

    assertThatThrownBy(validation::throwIfFailed)
        .hasMessageContaining("spanner.endpoint: Spanner did not answer");
    assertThat(interrupted.await(1, TimeUnit.MINUTES)).isTrue();
  }

  @Test
  void aCheckThatThrowsIsReported() {
    Validation validation = validation(Map.of());

    validation.checkLive(
        "spanner.endpoint",
        "Spanner",
        () -> {
          throw new IllegalStateException("no route");
        });

    assertThatThrownBy(validation::throwIfFailed)
        .hasMessageContaining("could not be checked: no route");
  }

  private static Validation validation(Map<String, String> more) {
    Map<String, String> settings =
        new HashMap<>(
            Map.of("gcp.project.id", "p", "spanner.instance.id", "i", "spanner.database.id", "d"));
    settings.putAll(more);
    return new Validation(DEFINITION, settings);
  }
}
