package dev.spanline.sink.store;

import dev.spanline.common.spanner.Catalog;
import dev.spanline.sink.apply.BatchWriter;
import dev.spanline.sink.apply.Submission;
import dev.spanline.sink.apply.TransactionTarget;
import dev.spanline.sink.apply.TransactionWriter;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Commits whole source transactions to the target. */
final class SpannerTransactions implements TransactionTarget {
  private final ShadowTables shadowTables;
  private final BatchWriter writer;
  private final @Nullable BatchTable batches;
  private final Consumer<Runnable> inSession;

  /**
   * @param batches null if the shadow tables are in the target, and so share its commits
   * @param inSession runs a write as {@link SpannerTarget} runs its own
   */
  SpannerTransactions(
      ShadowTables shadowTables,
      BatchWriter writer,
      @Nullable BatchTable batches,
      Consumer<Runnable> inSession) {
    this.shadowTables = shadowTables;
    this.writer = writer;
    this.batches = batches;
    this.inSession = inSession;
  }

  @Override
  public Optional<Span> lastBatch() {
    return batches == null ? Optional.empty() : batches.read();
  }

  @Override
  public void write(
      Catalog catalog, List<List<Submission>> transactions, Span span, Progress progress) {
    inSession.accept(
        () -> {
          shadowTables.prepare(catalog, transactions.stream().flatMap(List::stream).toList());
          List<List<Submission>> ready =
              transactions.stream()
                  .takeWhile(one -> one.stream().allMatch(change -> change.verdict() == null))
                  .toList();
          if (ready.isEmpty()) {
            transactions.get(0).stream()
                .map(Submission::verdict)
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(progress::stopAt);
            return;
          }
          if (batches != null) {
            batches.write(span);
          }
          new TransactionWriter(writer).write(catalog, ready, progress);
        });
  }
}
