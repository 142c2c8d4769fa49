package dev.spanline.bigquery.write;

import static dev.spanline.bigquery.write.ScriptedLane.APPEND_TIMEOUT;
import static dev.spanline.bigquery.write.ScriptedLane.RETRY_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.bigquery.storage.v1.AppendRowsResponse;
import com.google.cloud.bigquery.storage.v1.RowError;
import dev.spanline.bigquery.api.ApiFailure;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import dev.spanline.bigquery.write.Lane.State;
import dev.spanline.bigquery.write.ScriptedLane.Append;
import io.grpc.Status.Code;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class LaneTest {
  @Test
  void itReadsItsTableThenAppendsAndOnlyTheAnswerFreesTheOffsets() {
    ScriptedLane script = new ScriptedLane(false);
    assertThat(script.lane.state()).isEqualTo(State.IDLE);
    assertThat(script.add(3).lane.state()).isEqualTo(State.CALLING);
    assertThat(script.finishCalls().lane.state()).isEqualTo(State.APPENDING);
    assertThat(script.committable()).isZero();

    assertThat(script.acknowledge().lane.state()).isEqualTo(State.IDLE);
    assertThat(script.committable()).isEqualTo(3);
    assertThat(script.lane.weight()).isZero();
  }

  @Test
  void aFewRowsWaitForTheAppendInFlightAndAtMostEightAppendsFly() {
    ScriptedLane script = appending(false, 1).add(99);
    assertThat(script.appends).hasSize(1);
    assertThat(script.add(1).appends).hasSize(2);

    IntStream.range(0, 10).forEach(i -> script.add(100));
    assertThat(script.appends).hasSize(8);
  }

  @Test
  void afterAFailureItDrainsThenBacksOffThenResendsInOrder() {
    ScriptedLane script = appending(true, 1).add(100);

    assertThat(script.refuse(Code.INTERNAL, "").add(100).lane.state()).isEqualTo(State.DRAINING);
    assertThat(script.appends).hasSize(1);
    assertThat(script.refuse(Code.OUT_OF_RANGE, "").lane.state()).isEqualTo(State.BACKING_OFF);
    assertThat(script.appends).isEmpty();

    assertThat(script.retry().appends).extracting(Append::offset).containsExactly(0L);
    assertThat(script.acknowledge().appends).extracting(Append::offset).containsExactly(1L, 101L);
  }

  @ParameterizedTest
  @CsvSource({
    "UNAVAILABLE,       '',                   '',                  stream 1",
    "INVALID_ARGUMENT,  more fields than,     prepare,             stream 1",
    "PERMISSION_DENIED, denied on resource,   checkAppend prepare, stream 1",
    "UNAUTHENTICATED,   '',                   prepare,             stream 1",
    "NOT_FOUND,         '',                   prepare claim,       stream 2",
    "ALREADY_EXISTS,    '',                   prepare claim,       stream 2",
    "OUT_OF_RANGE,      '',                   prepare claim,       stream 2",
    "INVALID_ARGUMENT,  has been finalized,   prepare claim,       stream 2"
  })
  void eachFailureHasItsRecovery(Code code, String message, String calls, String stream) {
    ScriptedLane script = appending(true, 2).refuse(code, message).retry();

    assertThat(String.join(" ", script.calls)).isEqualTo(calls);
    assertThat(script.appends.element().stream()).isEqualTo(stream);
    assertThat(script.appends.element().records()).containsExactly(0L, 1L);
    assertThat(script.committable()).isZero();
  }

  @Test
  void anAppendThatTimedOutIsResentAtItsOffsetAndCountsAsWrittenIfThatIsTaken() {
    ScriptedLane script = appending(true, 2);
    assertThat(script.after(APPEND_TIMEOUT).lane.state()).isEqualTo(State.APPENDING);
    assertThat(script.after(Duration.ofNanos(1)).lane.state()).isEqualTo(State.BACKING_OFF);

    assertThat(script.retry().appends).extracting(Append::offset).containsExactly(0L);
    assertThat(script.refuse(Code.ALREADY_EXISTS, "").committable()).isEqualTo(2);
  }

  @Test
  void anOutageStopsTheTaskOnlyAfterTheRetryTimeout() {
    ScriptedLane script = appending(false, 1).dropConnection();
    script.after(RETRY_TIMEOUT).dropConnection().retry();

    assertThatThrownBy(script::dropConnection)
        .hasMessageContainingAll("p.d.events", "retry.timeout.ms", "nowhere");
    assertThat(script.committable()).isZero();
  }

  @Test
  void aSecondRefusalTriesANewStreamAndTheSixthStopsTheTask() {
    ScriptedLane script = appending(true, 1);
    List<String> streams = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      streams.add(
          script.refuse(Code.FAILED_PRECONDITION, "No.").retry().appends.element().stream());
    }

    assertThat(streams).startsWith("stream 1", "stream 2");
    assertThatThrownBy(() -> script.refuse(Code.FAILED_PRECONDITION, "No."))
        .hasMessageContainingAll("p.d.events cannot be written", "No.");
  }

  @Test
  void aFailedCallIsRepeatedUnlessItIsFatal() {
    ScriptedLane script = new ScriptedLane(false);
    script.callFailures.add(new ApiFailure(Kind.TRANSIENT, "Later."));
    script.callFailures.add(new ApiFailure(Kind.FATAL, "It is a VIEW."));

    assertThat(script.add(1).finishCalls().lane.state()).isEqualTo(State.BACKING_OFF);
    assertThatThrownBy(script::retry).hasMessageContaining("It is a VIEW.");
  }

  @Test
  void aRowErrorMakesADeadLetterOnlyUnderASchemaThatWasJustConfirmed() {
    ScriptedLane script = appending(false, 3).answer(outOfRange(1)).finishCalls();
    assertThat(script.calls).containsExactly("confirm");
    assertThat(script.deadLetters).isEmpty();

    assertThat(script.answer(outOfRange(1)).deadLetters).containsExactly(1L);
    assertThat(script.appends.element().records()).containsExactly(0L, 2L);

    script.after(Duration.ofSeconds(30)).answer(outOfRange(0)).finishCalls();
    assertThat(script.calls).containsExactly("confirm", "confirm");
    assertThat(script.deadLetters).containsExactly(1L);
  }

  @Test
  void aTableThatRefusesEveryRowStopsTheTaskAndBlamesNone() {
    ScriptedLane script = appending(false, 10);

    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 1000; i++) {
                script.refuse(Code.INVALID_ARGUMENT, "No key.").retry();
              }
            })
        .hasMessageContainingAll("cannot be written", "No key.");
    assertThat(script.deadLetters).isEmpty();
    assertThat(script.committable()).isZero();
  }

  @Test
  void revokedRowsGoOnceTheirAppendIsAnsweredAndTakeTheStreamWithThemIfItMayHaveLanded() {
    ScriptedLane script = appending(true, 2).revoke().add(100);
    assertThat(script.lane.state()).isEqualTo(State.DRAINING);

    Append next = script.dropConnection().retry().appends.element();
    assertThat(next.stream()).isEqualTo("stream 2");
    assertThat(next.records()).hasSize(100).startsWith(2L);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whateverFailsEachRowIsWrittenOnceOrIsBadAndNoCommitPassesAnother(int seed) {
    Random random = new Random(seed);
    ScriptedLane script = new ScriptedLane(true);
    Map<String, List<Long>> streams = new HashMap<>();
    List<Long> written = new ArrayList<>();
    int rows = 0;
    for (int step = 0; step < 10_000 && (step < 40 || !script.lane.isIdle()); step++) {
      if (step < 40 && random.nextInt(3) == 0) {
        int more = 1 + random.nextInt(150);
        script.add(more);
        rows += more;
      }
      Append append = script.appends.peek();
      if (append == null) {
        script.retry();
        continue;
      }
      List<Long> stream = streams.computeIfAbsent(append.stream(), name -> new ArrayList<>());
      int bad = append.records().stream().map(LaneTest::isBad).toList().indexOf(true);
      if (random.nextInt(8) == 0) {
        script.dropConnection();
      } else if (append.offset() != stream.size()) {
        script.refuse(
            append.offset() < stream.size() ? Code.ALREADY_EXISTS : Code.OUT_OF_RANGE, "");
      } else if (bad >= 0) {
        script.answer(outOfRange(bad));
      } else {
        stream.addAll(append.records());
        written.addAll(append.records());
        if (random.nextInt(8) == 0) {
          script.dropConnection();
        } else {
          script.acknowledge();
        }
      }
      long committable = script.committable();
      assertThat(
              written.stream().filter(offset -> offset < committable).count()
                  + script.deadLetters.stream().filter(offset -> offset < committable).count())
          .isEqualTo(committable);
    }

    List<Long> all = LongStream.range(0, rows).boxed().toList();
    assertThat(written).isEqualTo(all.stream().filter(offset -> !isBad(offset)).toList());
    assertThat(script.deadLetters).isEqualTo(all.stream().filter(LaneTest::isBad).toList());
    assertThat(script.committable()).isEqualTo(rows);
  }

  static IntStream seeds() {
    return IntStream.range(0, 25);
  }

  private static boolean isBad(long offset) {
    return offset % 211 == 50;
  }

  /** A lane with one append of this many rows in flight, and no call on record. */
  private static ScriptedLane appending(boolean usesOffsets, int rows) {
    ScriptedLane script = new ScriptedLane(usesOffsets).add(rows).finishCalls();
    script.calls.clear();
    return script;
  }

  private static AppendRowsResponse outOfRange(int row) {
    return AppendRowsResponse.newBuilder()
        .addRowErrors(RowError.newBuilder().setIndex(row).setMessage("Field id is out of range."))
        .build();
  }
}
