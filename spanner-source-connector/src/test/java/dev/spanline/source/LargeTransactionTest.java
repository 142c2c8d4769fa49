package dev.spanline.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.sandbox.spanner.scripted.Call;
import dev.spanline.sandbox.spanner.scripted.Fault;
import dev.spanline.sandbox.spanner.scripted.ScriptedStream;
import dev.spanline.sandbox.spanner.scripted.Write;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Transactions with several records in one partition. */
class LargeTransactionTest extends ScriptedTest {
  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true"})
  void recordsOutOfSequenceOrderArePublishedOnceAcrossRestarts(boolean first, boolean later) {
    create(TABLE, STREAM);
    db.write(inserts(4, "x", "y"));
    Instant commit =
        db.write(
            update(0, "z"),
            update(1, "z"),
            insert(4, "x", "y"),
            insert(5, "x", "y"),
            delete(2),
            delete(3));
    db.stream("changes").reverseRecordsOfTransactions(first);
    TestWorker worker = worker("start.timestamp", commit.toString());

    for (int count : List.of(1, 3, 6)) {
      worker.crashAfter(count);
      db.stream("changes").reverseRecordsOfTransactions(count == 3 ? first : later);
      worker.start();
    }

    assertThat(drain(worker)).map(TestWorker::position).hasSize(6).doesNotHaveDuplicates();
    assertThat(worker.records()).hasSize(8);
  }

  @Test
  void aRecordThatIsReadAgainIsNotCompletedAgain() {
    create(TABLE, STREAM);
    db.write(inserts(2, "x", "y"));
    Instant commit = db.write(update(0, "z"), delete(1));
    TestWorker worker = worker("start.timestamp", commit.toString());
    worker.crashAfter(1);

    assertThat(drain(worker.start())).hasSize(2);
    assertThat(db.calls(Call.Kind.READ)).hasSize(1);
  }

  @Test
  void aTransactionGetsThroughWhileAnotherPartitionKeepsTheBufferFull() {
    create(TABLE, STREAM);
    ScriptedStream stream = db.stream("changes");
    stream.repartition(2);
    db.chunkResultsAt(50_000);
    db.write(insert(0, "x", "y"));
    TestWorker worker = worker("buffer.max.bytes", Integer.toString(1 << 20));
    drain(worker);
    Fault slowRead = db.inject(Fault.hang().on(Call.Kind.READ).always());
    db.write(update(0, "x".repeat(1_500_000)));
    worker.until(() -> slowRead.strikes() == 1);

    String other =
        stream.partitions().stream()
            .filter(token -> !token.equals(stream.partitionOf("t", 0)))
            .findAny()
            .orElseThrow();
    db.write(
        IntStream.range(1, 1000)
            .filter(id -> stream.partitionOf("t", id).equals(other))
            .limit(20)
            .mapToObj(id -> insert(id, "x".repeat(30_000), "y"))
            .toArray(Write[]::new));

    worker.until(
        () -> {
          assertThat(
                  db.calls(Call.Kind.PARTITION).stream()
                      .filter(call -> call.subject().equals(other))
                      .count())
              .as("queries")
              .isLessThan(5);
          return worker.records().size() == 21;
        });
    db.lift(slowRead);
    assertThat(drain(worker)).hasSize(22);
  }
}
