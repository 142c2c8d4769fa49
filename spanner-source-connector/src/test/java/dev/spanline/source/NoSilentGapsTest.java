package dev.spanline.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import dev.spanline.sandbox.spanner.scripted.Call;
import dev.spanline.sandbox.spanner.scripted.Fault;
import io.grpc.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class NoSilentGapsTest extends ScriptedTest {
  static Stream<Named<Fault>> interruptions() {
    return Stream.of(
        Named.of("ends early", Fault.endEarly()),
        Named.of("hangs", Fault.hang()),
        Named.of("is cancelled", Fault.fail(Status.CANCELLED)),
        Named.of("is reset", Fault.fail(Status.INTERNAL)),
        Named.of("outlives its token", Fault.fail(Status.UNAUTHENTICATED)),
        Named.of("outlives its version", Fault.fail(Status.FAILED_PRECONDITION)),
        Named.of("breaks within a row", Fault.failMidRow(Status.UNAVAILABLE)));
  }

  @ParameterizedTest
  @MethodSource("interruptions")
  void aQueryIsResumedWithoutLossOrRepeat(Fault fault) {
    create(TABLE, STREAM);
    String parent = db.stream("changes").partitions().get(0);
    db.atOneTimestamp(() -> Stream.of(1, 2, 3).forEach(id -> db.write(insert(id, "x", "y"))));
    db.stream("changes").split(parent);
    db.write(update(1, "z"), update(2, "z"), update(3, "z"));
    db.inject(fault.onPartition(parent).afterRows(2));

    List<Struct> changes = drain(worker("query.stall.timeout.ms", "1000"));

    assertThat(column(changes, "a")).containsExactly("x", "x", "x", "z", "z", "z");
    assertEachKeyInOrder(changes);
    assertThat(fault.strikes()).isOne();
  }

  @Test
  void aRefusalThatTheNextQueryMeetsTooFailsTheTask() {
    create(TABLE, STREAM);
    TestWorker worker = worker();
    drain(worker);

    Fault refusal = db.inject(Fault.fail(Status.PERMISSION_DENIED).always());

    assertThat(worker.failure()).hasMessageContaining("spanner.databases.select");
    assertThat(refusal.strikes()).isEqualTo(2);
  }

  @Test
  void anErrorBetweenTwoChildRecordsLosesNeitherChild() {
    create(TABLE, STREAM);
    String parent = db.stream("changes").partitions().get(0);
    db.write(inserts(20, "x", "y"));
    db.stream("changes").split(parent);
    db.write(updates(20, "z"));
    Fault fault = db.inject(Fault.fail(Status.UNAVAILABLE).onPartition(parent).afterRows(2));

    assertThat(drain(worker())).hasSize(40);
    assertThat(fault.strikes()).isOne();
  }

  @Test
  void theListOfPartitionsAndLostSessionsAreAskedForAgain() {
    create(TABLE, STREAM);
    Fault outage = db.inject(Fault.fail(Status.UNAVAILABLE).on(Call.Kind.INITIAL));
    db.write(insert(1, "x", "y"));
    TestWorker worker = worker();
    drain(worker);

    db.expireSessions();
    db.stream("changes").repartition(2);
    db.write(update(1, "z"));

    assertThat(briefly(worker)).containsExactly("c t {id=1, a=x, b=y}", "u t {id=1, a=z, b=y}");
    assertThat(outage.strikes()).isOne();
    assertThat(worker.metric(0, "retries-total")).isGreaterThan(1);
  }

  @Test
  void aMergedChildAndTheWatermarkWaitForTheSlowerParent() {
    create(TABLE, STREAM);
    List<String> parents = db.stream("changes").repartition(8);
    Instant first = db.write(inserts(80, "x", "y"));
    db.stream("changes").repartition(1);
    db.write(updates(80, "z"));
    Fault lag = db.inject(Fault.hang().onPartition(parents.get(0)).always());

    TestWorker worker = worker("tasks.max", "2");
    worker.until(() -> !worker.records().isEmpty() && lag.strikes() > 0);
    int seen = worker.progress().size();
    worker.until(() -> worker.progress().size() > seen + 10);
    assertThat(column(worker.changes(), "a")).containsOnly("x");
    assertThat(worker.watermark()).isBefore(first);
    db.lift(lag);

    assertThat(drain(worker)).hasSize(160).satisfies(all -> assertEachKeyInOrder(List.copyOf(all)));
  }

  @Test
  void aPositionOlderThanRetentionFailsAndTheAdviceRecovers() {
    create(
        Dialect.GOOGLE_STANDARD_SQL,
        Duration.ofDays(3),
        TABLE,
        STREAM + " OPTIONS (retention_period = '1d')");
    Instant missedFrom = db.now();
    db.write(insert(1, "missed", "y"));
    db.catchUpClock();

    TestWorker worker = worker();
    assertThat(worker.failure())
        .hasMessageContainingAll(
            missedFrom.toString().substring(0, 13),
            "were missed",
            "rewind",
            "snapshot.request.tables");

    worker.rewind(db.now());
    worker.start("snapshot.request.tables", ".*").until(() -> !worker.records().isEmpty());
    assertThat(briefly(worker)).containsExactly("r t {id=1, a=missed, b=y}");
  }

  @Test
  void aStreamThatIsDroppedAndMadeAgainFailsTheRunningTaskAndTheNext() {
    create(TABLE, STREAM);
    TestWorker worker = worker();
    drain(worker);

    db.ddl("DROP CHANGE STREAM changes");
    assertThat(worker.failure()).hasMessageContainingAll("changes", "were missed");
    assertThat(worker.start().failure())
        .hasMessageContainingAll("no change stream changes", "missed");
    db.ddl(STREAM);
    assertThat(worker.start().failure()).hasMessageContainingAll("recreated", "rewind");
  }

  @Test
  void theOffsetsOfAnotherStreamAreRefused() {
    create(TABLE, STREAM, "CREATE CHANGE STREAM second FOR ALL");
    TestWorker worker = worker();
    drain(worker);

    assertThat(worker.start("spanner.change.stream", "second").failure())
        .hasMessageContainingAll("changeStreams/changes", "changeStreams/second");
  }
}
