package dev.spanline.bigquery.write;

import dev.spanline.bigquery.api.ApiFailure;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import dev.spanline.bigquery.config.SinkKeys;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.common.Backoff;
import dev.spanline.common.sink.StallLog;
import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table's failures since it last took rows: when to try again, to say so, and to give up. */
final class TableRetries {
  private static final Logger LOG = LoggerFactory.getLogger(TableRetries.class);
  private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(4));
  private static final int MAX_REFUSALS = 6;

  private final TableId table;
  private final Duration limit;
  private final LongSupplier nanoClock;
  private final StallLog stall;
  private @Nullable ApiFailure last;
  private int failures;
  private int refusals;
  private long firstFailure;
  private long nextTry;

  TableRetries(TableId table, Duration limit, LongSupplier nanoClock) {
    this.table = table;
    this.limit = limit;
    this.nanoClock = nanoClock;
    this.stall = new StallLog("The table " + table, nanoClock);
  }

  boolean isFailing() {
    return last != null;
  }

  boolean awaitsSchema() {
    return last != null && last.kind() == Kind.STALE_SCHEMA;
  }

  boolean isBackingOff() {
    return last != null && nanoClock.getAsLong() - nextTry < 0;
  }

  int refusals() {
    return refusals;
  }

  /** Starts a backoff, or throws if there is no point in another try. */
  void failed(ApiFailure failure) {
    long now = nanoClock.getAsLong();
    last = failure;
    if (Recovery.of(failure.kind()).refusal() && ++refusals == MAX_REFUSALS) {
      throw stop(failure);
    }
    if (failures++ == 0) {
      firstFailure = now;
      LOG.info("The table {} will be retried. {}", table, why(""));
    } else if (Duration.ofNanos(now - firstFailure).compareTo(limit) > 0) {
      throw new ConnectException(
          "The table %s has made no progress for longer than %s. Remove the cause and restart the task: %s"
              .formatted(table, SinkKeys.RETRY_TIMEOUT, failure.reason()));
    }
    nextTry = now + BACKOFF.after(failures).toNanos();
  }

  ConnectException stop(ApiFailure failure) {
    return new ConnectException("The table " + table + " cannot be written. " + failure.reason());
  }

  /** Call this while rows wait, so that a call that neither fails nor ends is logged too. */
  void waiting(Supplier<String> awaited) {
    stall.waiting(() -> why(awaited.get()));
  }

  /** A row was found to be written already. That is progress, but no sign that appends work. */
  void skippedRow() {
    stall.progress();
  }

  void reset() {
    stall.progress();
    last = null;
    failures = 0;
    refusals = 0;
  }

  private String why(String awaited) {
    String wait = awaitsSchema() ? "It waits for BigQuery to apply its new schema." : awaited;
    return last == null ? wait : (wait + " Its last attempt failed: " + last.reason()).strip();
  }
}
