package dev.spanline.source.task;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.MoreExecutors;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.config.SourceMetrics;
import dev.spanline.source.publish.ChangeRecords;
import dev.spanline.source.publish.Outbox;
import dev.spanline.source.publish.Shapes;
import dev.spanline.source.spanner.Catalog;
import dev.spanline.source.spanner.Database;
import dev.spanline.source.spanner.Versions;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/**
 * What the stream's and the snapshot's readers of one task share.
 *
 * @param wake tells the task's thread, from any other, that there is something to do
 */
public record Reading(
    SourceConfig config,
    Database database,
    Catalog catalog,
    Versions versions,
    Shapes shapes,
    TopicGuard topics,
    Outbox outbox,
    ChangeRecords records,
    SourceMetrics metrics,
    Runnable wake) {

  /** Runs blocking work elsewhere, and wakes the task when it is done. */
  public <T> Future<T> inBackground(Executor executor, Callable<T> work) {
    ListenableFuture<T> result = Futures.submit(work, executor);
    result.addListener(wake, MoreExecutors.directExecutor());
    return result;
  }
}
