package dev.spanline.bigquery.write;

import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.sink.DeadLetters;
import dev.spanline.common.sink.HeldRecord;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Stream;

/**
 * Bad records on their way to the dead-letter topic. They wait for {@code put}: Connect does not
 * await a dead letter that is reported during a commit, and only {@code put} can stop the task.
 */
final class Rejections {
  private record Rejection(HeldRecord record, BadRecordException problem) {}

  private final Deque<Rejection> waiting = new ArrayDeque<>();
  private final DeadLetters deadLetters;

  Rejections(DeadLetters deadLetters) {
    this.deadLetters = deadLetters;
  }

  void add(HeldRecord record, BadRecordException problem) {
    if (record.reject()) {
      waiting.add(new Rejection(record, problem));
    }
  }

  /** A record whose report throws stays here, so that no offset passes it. */
  void report() {
    for (Rejection next = waiting.peek(); next != null; next = waiting.peek()) {
      if (!next.record().isRevoked()) {
        deadLetters.report(next.record().record(), next.problem());
      }
      waiting.remove();
    }
  }

  Stream<HeldRecord> records() {
    return waiting.stream().map(Rejection::record);
  }
}
