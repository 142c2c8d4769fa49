package dev.spanline.bigquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.api.services.bigquery.model.Table;
import dev.spanline.sandbox.bigquery.Fault;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whether a refusal is a row's fault or its table's. */
class BlameTest extends OnStandIn {
  private static final String TABLE = "Users_changelog";

  @ParameterizedTest
  @CsvSource({
    "at_least_once,true",
    "at_least_once,false",
    "exactly_once,true",
    "exactly_once,false"
  })
  void aFaultOfTheTableStopsTheTaskAndBlamesNoRow(String delivery, boolean inRowErrors) {
    RunningTask task = bq.task("delivery=" + delivery).write(users.insert(-1L, "ok"));
    bq.faults.refuseAppends(TABLE, "The table is out of range of its key.", inRowErrors);

    assertThatThrownBy(() -> hurryUntilBlamed(task.put(rows(300, 0))))
        .hasMessageContaining("p.d." + TABLE);
    assertThat(task.deadLetters).isEmpty();
    assertThat(task.committable(users.topic.partition)).isEqualTo(1);
  }

  @Test
  void aColumnOfTheSinksOwnThatFitsNoRowBlamesNone() {
    Table table = Dataset.tableOf("_metadata_kafka_topic STRING");
    table.getSchema().getFields().get(0).setMaxLength(3L);
    bq.create(TABLE, table);
    RunningTask task = bq.task();

    assertThatThrownBy(() -> hurryUntilBlamed(task.put(rows(5, 0))))
        .hasMessageContaining("column _metadata_kafka_topic");
    assertThat(task.deadLetters).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFaultThatPassesBlamesNoRow(boolean inRowErrors) {
    RunningTask task = bq.task().write(users.insert(-1L, "ok"));
    long retries = task.metric("retries-total");
    bq.faults.refuseAppends(TABLE, "Not now.", inRowErrors);
    task.put(rows(300, 0))
        .pollUntil(
            () -> task.metric("retries-total") >= retries + 2 || !task.deadLetters.isEmpty());
    bq.faults.clear();

    assertThat(task.drain().deadLetters).isEmpty();
    assertThat(bq.select(TABLE, "Id")).hasSize(301).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource({"at_least_once,80", "exactly_once,80", "exactly_once,2"})
  void badRowsAreFoundWithoutRowErrors(String delivery, int every) {
    limitNamesAndOmitRowErrors();
    RunningTask task = bq.task("delivery=" + delivery).write(users.insert(-1L, "ok"));
    List<SinkRecord> records = rows(240, every);

    task.put(records.subList(0, 120)).write(records.subList(120, 240));

    assertThat(bq.select(TABLE, "Id")).hasSize(241 - 240 / every).doesNotHaveDuplicates();
    assertThat(task.deadLetters)
        .hasSize(240 / every)
        .allSatisfy(letter -> assertThat(letter).contains("column Name").doesNotContain("secret"));
    assertThat(bq.standIn.streamsCreated()).isLessThanOrEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"at_least_once", "exactly_once"})
  void aLoneRefusedRowWaitsUntilAnotherShowsThatTheTableWorks(String delivery) {
    limitNamesAndOmitRowErrors();
    RunningTask task = bq.task("delivery=" + delivery).write(users.insert(1L, "ok"));
    long retries = task.metric("retries-total");
    task.put(users.insert(2L, "secret"));
    task.pollUntil(() -> task.after(Duration.ofSeconds(1)).metric("retries-total") > retries + 7);
    assertThat(task.deadLetters).isEmpty();
    assertThat(task.committable(users.topic.partition)).isEqualTo(1);

    task.put(users.insert(3L, "ok")).after(Duration.ofSeconds(5)).drain();

    assertThat(task.deadLetters).singleElement().asString().contains("offset 1");
    assertThat(bq.select(TABLE, "Id")).containsExactly("1", "3");
  }

  @Test
  void aKnownRowErrorNeedsNoProofEvenInsideARecord() {
    Table table = Dataset.tableOf("home RECORD");
    table
        .getSchema()
        .getFields()
        .get(0)
        .setFields(List.of(Dataset.field("zip STRING").setMaxLength(1L)));
    bq.create("t", table);

    assertThat(bq.task().write(new Topic("t").json("{'home':{'zip':'12'}}")).deadLetters)
        .hasSize(1);
  }

  @Test
  void aLaggingSchemaIsWaitedOutInAnyOfItsWordings() {
    RunningTask task = bq.task().write(users.insert(1L, "ok"));
    bq.faults.refuseAppends(TABLE, "Found incompatible fields: 'Id' and/or mismatch fields", false);
    task.put(users.insert(2L, "ok")).pollUntil(() -> task.metric("tables-waiting-for-column") == 1);
    bq.faults.clear();

    assertThat(task.drain().metric("rows-written-total")).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void theSearchRepeatsAndWronglyBlamesNothingAmongOtherFaults(int seed) {
    bq.useOtherReadings(seed % 2 == 0);
    limitNamesAndOmitRowErrors();
    bq.faults.randomly(seed, 0.1, EnumSet.allOf(Fault.class));
    RunningTask task =
        bq.task("delivery=exactly_once", "append.timeout.ms=12000").put(rows(200, 50));
    AtomicLong next = new AtomicLong(200);

    task.pollUntil(
        () -> {
          task.put(users.insert(next.getAndIncrement(), "ok")).after(Duration.ofMillis(200));
          return task.deadLetters.size() >= 4;
        });
    bq.faults.clear();
    task.pollUntil(() -> task.after(Duration.ofMillis(200)).metric("buffered-bytes") == 0);

    assertThat(task.drain().deadLetters).hasSize(4);
    assertThat(bq.select(TABLE, "Id")).hasSize(next.intValue() - 4).doesNotHaveDuplicates();
  }

  /** Skips the waits between tries. */
  private static void hurryUntilBlamed(RunningTask task) {
    task.pollUntil(() -> !task.after(Duration.ofSeconds(1)).deadLetters.isEmpty());
  }

  /** Every so many of them are too long for a limited table; none if that is 0. */
  private List<SinkRecord> rows(int count, int every) {
    return LongStream.range(0, count)
        .mapToObj(id -> users.insert(id, every > 0 && id % every == 0 ? "secret" : "ok"))
        .toList();
  }

  private void limitNamesAndOmitRowErrors() {
    Table table = Dataset.tableOf("Id INTEGER", "Name STRING");
    table.getSchema().getFields().get(1).setMaxLength(3L);
    bq.create(TABLE, table);
    bq.faults.omitRowErrors(TABLE);
  }
}
