package dev.spanline.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.sandbox.spanner.scripted.Call;
import dev.spanline.sandbox.spanner.scripted.Fault;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationTest extends ScriptedTest {
  @BeforeEach
  void createDatabase() {
    create(
        TABLE,
        STREAM,
        "CREATE CHANGE STREAM placed FOR ALL OPTIONS (partition_mode = 'MUTABLE_KEY_RANGE')",
        "CREATE ROLE onlooker",
        "GRANT SELECT ON CHANGE STREAM changes TO ROLE onlooker");
  }

  @Test
  void soundSettingsPass() {
    assertThat(problems("start.timestamp", db.now().toString(), "snapshot.request.tables", "t"))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          errors.tolerance        | all                  | lost
          spanner.change.stream   | chnages              | [changes, placed]
          spanner.change.stream   | x(); DROP            | letters, digits
          spanner.change.stream   | placed               | MUTABLE_KEY_RANGE
          spanner.database.id     | nowhere              | nowhere
          start.timestamp         | yesterday            | RFC 3339
          start.timestamp         | 2001-01-01T00:00:00Z | retention
          start.timestamp         | 9999-01-01T00:00:00Z | future
          topic.prefix            | a b                  | letters, digits
          table.include.list      | (                    | regular expressions
          snapshot.request.tables | missing              | [t]
          snapshot.mod            | initial              | snapshot.mode
          query.stall.timeout.ms  | 100                  | at least
          """)
  void aMistakeIsReportedOnItsKey(String key, String value, String hint) {
    assertThat(problems(key, value))
        .containsOnlyKeys(key)
        .extractingByKey(key)
        .asString()
        .contains(hint);
  }

  @Test
  void allProblemsAreReportedAtOnce() {
    assertThat(
            problems(
                "errors.tolerance", "all",
                "start.timestamp", db.now().toString(),
                "end.timestamp", db.now().minus(Duration.ofDays(1)).toString(),
                "snapshot.data.boost", "true",
                "exactly.once.support", "required",
                "heartbeat.interval.ms", "40000",
                "spanner.database.role", "onlooker"))
        .containsOnlyKeys(
            "errors.tolerance",
            "end.timestamp",
            "snapshot.data.boost",
            "query.stall.timeout.ms",
            "spanner.change.stream");
  }

  @Test
  void dataBoostNeedsItsPermission() {
    assertThat(problems("snapshot.data.boost", "true")).isEmpty();

    db.denyDataBoost();

    assertThat(problems("snapshot.data.boost", "true"))
        .extractingByKey("snapshot.data.boost")
        .asString()
        .contains("spanner.databases.useDataBoost");
  }

  @Test
  void aWorkerThatSkipsValidationStillCannotSkipChanges() {
    assertThatThrownBy(() -> worker("errors.tolerance", "all"))
        .hasMessageContaining("errors.tolerance");
  }

  @ParameterizedTest
  @CsvSource({
    "end.timestamp, 2001-01-01T00:00:00Z",
    "query.stall.timeout.ms, 200",
    "start.timestamp, 9999-01-01T00:00:00Z",
    "start.timestamp, 2001-01-01T00:00:00Z",
    "spanner.change.stream, chnages",
    "spanner.change.stream, placed",
    "snapshot.request.tables, missing"
  })
  void aMessageSaysWhichKeyItIsAboutAsTheWorkersAnswerToAPostDoesNot(String key, String value) {
    assertThat(
            problems(
                    "heartbeat.interval.ms",
                    "150",
                    "start.timestamp",
                    db.now().toString(),
                    key,
                    value)
                .get(key))
        .contains(key);
  }

  @ParameterizedTest
  @CsvSource({
    "OUT_OF_RANGE, start_timestamp is too far in the past, spanner.change.stream",
    "INVALID_ARGUMENT, heartbeat_milliseconds is too low, heartbeat.interval.ms"
  })
  void aRefusedStreamQueryIsReportedOnTheKeyThatCausedIt(
      Status.Code code, String text, String key) {
    db.inject(Fault.fail(code.toStatus().withDescription(text)).on(Call.Kind.INITIAL));

    assertThat(problems())
        .containsOnlyKeys(key)
        .extractingByKey(key)
        .asString()
        .doesNotContain("database role");
  }

  @ParameterizedTest
  @CsvSource({
    "ExtractField$Value, field, after",
    "ExtractField$Key, field, id",
    "ValueToKey, fields, op"
  })
  void aTransformThatWouldFailOnProgressRecordsNeedsAPredicate(
      String type, String option, String field) {
    List<String> settings =
        new ArrayList<>(
            List.of(
                "transforms",
                "x",
                "transforms.x.type",
                "org.apache.kafka.connect.transforms." + type,
                "transforms.x." + option,
                field));
    assertThat(problems(settings.toArray(String[]::new)).get("transforms.x.predicate"))
        .contains("progress record", "__spanline-progress.db", "transforms.x.negate=true");

    settings.addAll(List.of("transforms.x.predicate", "progress"));
    assertThat(problems(settings.toArray(String[]::new))).isEmpty();
  }

  @Test
  void anyOtherTransformWithoutAPredicateIsExplainedInTheLog() {
    String[] settings = {"transforms", "x", "transforms.x.type", "com.example.Mine"};
    assertThat(problems(settings)).isEmpty();

    try (CapturedLog log = new CapturedLog()) {
      worker(settings);
      assertThat(log.text())
          .contains("Transform x also gets progress records", "transforms.x.predicate");
    }
  }
}
