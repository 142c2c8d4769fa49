package dev.spanline.bigquery.write;

import dev.spanline.bigquery.schema.Shape;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a lane that wait to be sent: first the batches that failed, then loose rows. A failed
 * batch stays whole, so that it meets its earlier self at the same stream offset.
 */
final class Backlog {
  private final Deque<Batch> failed = new ArrayDeque<>();
  private final Deque<HeldRow> loose = new ArrayDeque<>();

  void add(HeldRow row) {
    loose.add(row);
  }

  boolean isEmpty() {
    return failed.isEmpty() && loose.isEmpty();
  }

  int looseRows() {
    return loose.size();
  }

  @Nullable HeldRow nextLoose() {
    return loose.peek();
  }

  HeldRow takeLoose() {
    return loose.remove();
  }

  @Nullable Batch nextFailed() {
    return failed.peek();
  }

  Batch takeFailed() {
    return failed.remove();
  }

  /** Takes back batches, in their order, ahead of everything else. */
  void putBack(List<Batch> batches) {
    for (int i = batches.size() - 1; i >= 0; i--) {
      failed.addFirst(batches.get(i));
    }
  }

  /** Puts batches behind the other failed ones. None of these may have been written. */
  void putLast(List<Batch> batches) {
    failed.addAll(batches);
  }

  boolean hasMaybeWritten() {
    return failed.stream().anyMatch(Batch::maybeWritten);
  }

  long failedRows() {
    return failed.stream().mapToLong(batch -> batch.rows().size()).sum();
  }

  /** Turns the failed batches back into loose rows, in the order of their offsets. */
  void dissolve() {
    List<HeldRow> rows = new ArrayList<>();
    failed.forEach(batch -> rows.addAll(batch.rows()));
    failed.clear();
    rows.sort(Comparator.comparingLong(row -> row.source().offset()));
    for (int i = rows.size() - 1; i >= 0; i--) {
      loose.addFirst(rows.get(i));
    }
  }

  /**
   * Takes rows out.
   *
   * @return whether that moved the stream offsets of a batch that may have been applied
   */
  boolean remove(Predicate<HeldRow> unwanted, Consumer<HeldRow> removed) {
    boolean maybeWritten = hasMaybeWritten();
    boolean shifted = false;
    for (int remaining = failed.size(); remaining > 0; remaining--) {
      Batch batch = failed.remove();
      batch.rows().stream().filter(unwanted).forEach(removed);
      List<HeldRow> kept = batch.rows().stream().filter(unwanted.negate()).toList();
      shifted |= kept.size() < batch.rows().size();
      if (!kept.isEmpty()) {
        failed.add(new Batch(kept, batch.maybeWritten()));
      }
    }
    loose.stream().filter(unwanted).forEach(removed);
    loose.removeIf(unwanted);
    return shifted && maybeWritten;
  }

  /** The shape of what is to be sent next. It must not be empty. */
  Shape nextShape() {
    return failed.isEmpty() ? loose.element().encoded().shape() : failed.element().shape();
  }

  Shape wholeShape() {
    return rows().map(row -> row.encoded().shape()).reduce(Shape::or).orElseThrow();
  }

  Stream<HeldRow> rows() {
    return Stream.concat(failed.stream().flatMap(batch -> batch.rows().stream()), loose.stream());
  }
}
