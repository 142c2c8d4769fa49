package dev.spanline.common.spanner;

import static com.google.common.base.Preconditions.checkState;

import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.ErrorCode;
import com.google.cloud.spanner.Spanner;
import com.google.cloud.spanner.SpannerException;
import com.google.cloud.spanner.SpannerExceptionFactory;
import com.google.cloud.spanner.SpannerOptions;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds Google's client, and replaces one that has no usable session. That client makes one session
 * for each database, and repeats the error for ever if the session could not be made or is lost.
 * Safe for use by many threads.
 */
public final class SpannerClient implements AutoCloseable {
  private final SpannerOptions.Builder options;
  private @Nullable Spanner current;
  private boolean closed;

  /** Contacts nothing until the first use. */
  public SpannerClient(SpannerOptions.Builder options) {
    this.options = options;
  }

  public synchronized Spanner get() {
    checkState(!closed, "The task has stopped.");
    if (current == null) {
      current = options.build().getService();
    }
    return current;
  }

  /** Runs work that uses {@link #get}. If it fails for want of a session, a retry has a new one. */
  public <T> T call(DatabaseId database, Supplier<T> work) {
    Spanner used = get();
    try {
      return work.get();
    } catch (SpannerException e) {
      replaceIfUnusable(used, database, e);
      throw e;
    } catch (IllegalStateException e) {
      if (!(e instanceof CancellationException) && !used.isClosed()) {
        throw e;
      }
      SpannerException lost =
          SpannerExceptionFactory.newSpannerException(
              ErrorCode.UNAVAILABLE, "The client or its session was closed during the call.", e);
      replaceIfUnusable(used, database, lost);
      throw lost;
    }
  }

  /** Waits some seconds for the calls that are open. */
  @Override
  public synchronized void close() {
    closed = true;
    if (current != null) {
      current.close();
      current = null;
    }
  }

  public synchronized void closeWithoutWaiting() {
    closed = true;
    discard();
  }

  private synchronized void replaceIfUnusable(
      Spanner used, DatabaseId database, SpannerException failure) {
    if (used.equals(current)
        && (SpannerErrors.isSessionLost(SpannerErrors.statusOf(failure))
            || failedToMakeSession(used, database))) {
      discard();
    }
  }

  /** Opening a transaction sends nothing, and fails only if the session failed or was given up. */
  private static boolean failedToMakeSession(Spanner spanner, DatabaseId database) {
    try {
      spanner.getDatabaseClient(database).readOnlyTransaction().close();
      return false;
    } catch (SpannerException | CancellationException e) {
      return true;
    }
  }

  private void discard() {
    if (current != null) {
      Thread closing = new Thread(current::close, "spanline-close");
      closing.setDaemon(true);
      closing.start();
      current = null;
    }
  }
}
