package dev.spanline.source.task;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.MoreExecutors;
import dev.spanline.common.Threads;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.apache.kafka.connect.errors.ConnectException;

/** Threads that wait for Spanner or for the offsets, so that the task's own thread never does. */
public final class BackgroundPool implements AutoCloseable {
  private final ExecutorService threads;
  private final Runnable wake;

  /**
   * Threads start when needed and end when idle.
   *
   * @param wake tells the task's thread, from any other, that there is something to do
   */
  public BackgroundPool(String purpose, int size, Runnable wake) {
    this.wake = wake;
    this.threads =
        Threads.pool(size, Duration.ofSeconds(30), Threads.daemons("spanline-" + purpose + "-%d"));
  }

  /** Runs the work, and wakes the task when it is done. Callers bound how much they submit. */
  public <T> Future<T> submit(Callable<T> work) {
    ListenableFuture<T> result = Futures.submit(work, threads);
    result.addListener(wake, MoreExecutors.directExecutor());
    return result;
  }

  /** The result of work that is done, or the exception that it threw. */
  public static <T> T outcome(Future<T> done) {
    try {
      return requireNonNull(Futures.getDone(done));
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException thrown ? thrown : new ConnectException(e);
    }
  }

  public boolean isClosed() {
    return threads.isShutdown();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
