package dev.spanline.sink.flow;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.cloud.spanner.SpannerException;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.sink.apply.Submission;
import dev.spanline.sink.apply.Target;
import dev.spanline.sink.apply.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** A batch that the writing thread has in hand. */
final class BatchInFlight {
  private final List<PendingChange> batch;
  private final List<Submission> submissions;
  private final PendingQueue origin;
  private final boolean retry;
  private final long oldestMillis;
  private final CountDownLatch ended = new CountDownLatch(1);
  private @Nullable Throwable failure;

  /** {@code retry} says that the batch is of changes that have had to wait. */
  BatchInFlight(List<PendingChange> batch, PendingQueue origin, boolean retry) {
    this.batch = batch;
    this.submissions = batch.stream().map(pending -> new Submission(pending.change)).toList();
    this.origin = origin;
    this.retry = retry;
    this.oldestMillis =
        batch.stream().mapToLong(pending -> pending.madeMillis).min().orElse(Long.MAX_VALUE);
  }

  void start(Executor writer, Target target, Catalog catalog) {
    boolean expectObstacles = retry || batch.stream().anyMatch(pending -> pending.ticket.reread);
    writer.execute(
        () -> {
          try {
            target.write(catalog, submissions, expectObstacles);
          } catch (RuntimeException | Error e) {
            failure = e;
          } finally {
            ended.countDown();
          }
        });
  }

  /** Whether it has ended. */
  boolean await(Duration longest) {
    try {
      return ended.await(longest.toMillis(), MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("The task was interrupted.", e);
    }
  }

  /**
   * Once it has ended: what stopped it early, if anything. A fault that is not Spanner's is thrown.
   */
  @Nullable SpannerException failure() {
    if (failure == null || failure instanceof SpannerException) {
      return (SpannerException) failure;
    }
    throw new ConnectException(failure.getMessage(), failure);
  }

  /** Once it has ended: each change and what became of it. */
  void forEach(BiConsumer<PendingChange, Submission> action) {
    for (int i = 0; i < batch.size(); i++) {
      action.accept(batch.get(i), submissions.get(i));
    }
  }

  /** Once it has ended: the changes for which nothing is left to do. */
  List<PendingChange> finished() {
    return IntStream.range(0, batch.size())
        .filter(i -> submissions.get(i).verdict() instanceof Verdict.Done)
        .mapToObj(batch::get)
        .toList();
  }

  /** When the oldest change was made. */
  long oldestMillis() {
    return oldestMillis;
  }

  List<PendingChange> batch() {
    return batch;
  }

  PendingQueue origin() {
    return origin;
  }

  boolean isRetry() {
    return retry;
  }
}
