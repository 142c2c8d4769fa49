package dev.spanline.source.complete;

import dev.spanline.source.complete.RowFetcher.Outcome;
import dev.spanline.source.complete.RowFetcher.Request;
import dev.spanline.source.config.SourceMetrics;
import dev.spanline.source.task.BackgroundPool;
import dev.spanline.source.time.Nanos;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the reads that complete rows, many at a time. A record holds a permit from its first read
 * until it is published, and there are fewer permits when results are large. For the task's thread.
 */
public final class CompletionReads implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CompletionReads.class);
  private static final int THREADS = 16;
  private static final int MAX_PERMITS = 2 * THREADS;

  private final SourceMetrics metrics;
  private final Runnable wake;
  private final RowFetcher fetcher;
  private final BackgroundPool pool;
  private final long bufferBytes;
  private long permits = 2;
  private int taken;
  private boolean warned;

  public CompletionReads(
      RowFetcher fetcher, long bufferBytes, SourceMetrics metrics, Runnable wake) {
    this.fetcher = fetcher;
    this.bufferBytes = bufferBytes;
    this.metrics = metrics;
    this.wake = wake;
    this.pool = new BackgroundPool("complete", THREADS, wake);
  }

  public boolean tryAcquirePermit() {
    if (taken >= permits) {
      return false;
    }
    taken++;
    return true;
  }

  public void releasePermit() {
    taken--;
    wake.run();
  }

  public Future<Outcome> start(Request request) {
    return pool.submit(() -> fetcher.fetch(request));
  }

  /** Adds permits one by one, while that many results of this size would fit in the buffer. */
  public void noteSize(long resultBytes) {
    long affordable = Math.max(1, bufferBytes / Math.max(1, resultBytes));
    permits = Math.min(Math.min(permits + 1, MAX_PERMITS), affordable);
  }

  public void noteLate(String table, long commit) {
    metrics.lateCompletions.increment();
    if (!warned) {
      warned = true;
      LOG.warn(
          "An update to {} at {} is older than the database's version retention. Such rows are completed from the oldest readable version and marked with source.completed_at. A longer version_retention_period, or the value capture type NEW_ROW, avoids this.",
          table,
          Nanos.text(commit));
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}
