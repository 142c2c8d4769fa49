package dev.spanline.sink.apply;

import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowKey;
import org.jspecify.annotations.Nullable;

/** A change that is handed to the writer, and what became of it. Used by one thread at a time. */
public final class Submission {
  private final RowChange change;
  private final RowKey key;
  private @Nullable Verdict verdict;
  private boolean maybeHalfWritten;

  public Submission(RowChange change) {
    this.change = change;
    this.key = RowKey.of(change);
  }

  public RowChange change() {
    return change;
  }

  RowKey key() {
    return key;
  }

  /** Null if a failure ended the batch before this change was decided. */
  public @Nullable Verdict verdict() {
    return verdict;
  }

  public void decide(Verdict decided) {
    verdict = decided;
  }

  /** Whether its data row may have been written while its shadow row was not. */
  public boolean maybeHalfWritten() {
    return maybeHalfWritten;
  }

  public void markMaybeHalfWritten() {
    maybeHalfWritten = true;
  }
}
