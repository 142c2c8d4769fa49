package dev.spanline.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.spanner.v1.ReadRequest;
import com.google.spanner.v1.RequestOptions;
import dev.spanline.sandbox.spanner.scripted.Call;
import dev.spanline.sandbox.spanner.scripted.Fault;
import io.grpc.Status;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshot, completing and schema reads, which go through Google's client, when they fail. */
class ReadRetriesTest extends ScriptedTest {
  private static final int ROWS = 1500;

  @Test
  void anInterruptedReadGoesOnFromItsResumeToken() {
    createFilled();
    db.inject(Fault.failMidRow(Status.UNAVAILABLE).on(Call.Kind.READ).afterRows(500));

    TestWorker worker = snapshotting("false");

    assertEveryRowOnce(worker);
    assertThat(reads()).map(read -> read.getResumeToken().isEmpty()).containsExactly(true, false);
    assertThat(worker.metric(0, "retries-total")).isOne();
  }

  @ParameterizedTest
  @EnumSource(names = {"DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED", "INTERNAL", "CANCELLED"})
  void aReadThatTheClientGivesUpIsMadeAgain(Status.Code code) {
    createFilled();
    Fault fault = db.inject(Fault.fail(code.toStatus()).on(Call.Kind.READ).afterRows(1200));

    TestWorker worker = snapshotting("false");

    assertEveryRowOnce(worker);
    assertThat(fault.strikes()).isOne();
  }

  @Test
  void aSessionThatCouldNotBeMadeIsAskedForAgain() {
    createFilled();
    Fault fault =
        db.inject(Fault.fail(Status.INTERNAL).on(call -> call.subject().contains("CreateSession")));

    assertEveryRowOnce(snapshotting("false"));
    assertThat(fault.strikes()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void aSnapshotOutlivesItsSessionAndKeepsItsPriorityAndTag(String dataBoost) {
    createFilled();
    Fault slow = db.inject(Fault.hang().on(Call.Kind.SCHEMA).afterRows(1));
    TestWorker worker = snapshotting(dataBoost).until(() -> slow.strikes() == 1);

    db.expireSessions();
    db.lift(slow);

    assertEveryRowOnce(worker);
    assertThat(worker.metric(0, "retries-total")).isPositive();
    assertThat(reads())
        .map(ReadRequest::getRequestOptions)
        .containsOnly(
            RequestOptions.newBuilder()
                .setPriority(RequestOptions.Priority.PRIORITY_LOW)
                .setRequestTag("spanline-source")
                .build());
  }

  private void createFilled() {
    create(TABLE, STREAM);
    db.write(inserts(ROWS, "x", "y"));
    db.partitionReadsInto(1);
  }

  private TestWorker snapshotting(String dataBoost) {
    return worker(
        "snapshot.mode", "initial",
        "start.timestamp", "",
        "snapshot.data.boost", dataBoost,
        "spanner.priority", "low");
  }

  private List<ReadRequest> reads() {
    return db.calls(Call.Kind.READ).stream().map(call -> (ReadRequest) call.request()).toList();
  }

  private static void assertEveryRowOnce(TestWorker worker) {
    worker.until(() -> worker.records().size() >= ROWS);
    assertThat(column(worker.changes(), "id"))
        .containsExactlyInAnyOrderElementsOf(LongStream.range(0, ROWS).boxed().toList());
  }
}
