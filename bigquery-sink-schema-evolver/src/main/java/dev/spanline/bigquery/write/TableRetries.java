package dev.spanline.bigquery.write;

import dev.spanline.bigquery.api.ApiFailure;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import dev.spanline.bigquery.config.SinkKeys;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.common.Backoff;
import java.time.Duration;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table's wait and failures since its last progress: when to try again, to say so, and to give
 * up.
 */
final class TableRetries {
  private static final Logger LOG = LoggerFactory.getLogger(TableRetries.class);
  private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(4));
  private static final Duration FIRST_REPORT = Duration.ofSeconds(20);
  private static final Duration REPORT_INTERVAL = Duration.ofMinutes(1);
  private static final Set<Kind> REFUSALS =
      Set.of(Kind.REFUSED, Kind.FORBIDDEN, Kind.INVALID, Kind.TOO_LARGE);
  private static final int MAX_REFUSALS = 6;

  private static final String SCHEMA = "BigQuery to apply its new schema";

  private final TableId table;
  private final Duration limit;
  private final LongSupplier clock;
  private boolean waiting;
  private long waitingSince;
  private String lastReason = "";
  private int failures;
  private int refusals;
  private boolean onSchema;
  private long since;
  private long nextTry;
  private long nextReport;

  TableRetries(TableId table, Duration limit, LongSupplier clock) {
    this.clock = clock;
    this.table = table;
    this.limit = limit;
  }

  boolean isOn() {
    return failures > 0;
  }

  boolean isOnSchema() {
    return isOn() && onSchema;
  }

  boolean mayTry() {
    return failures == 0 || clock.getAsLong() - nextTry >= 0;
  }

  int refusals() {
    return refusals;
  }

  /** Throws if there is no point in another try. */
  void note(ApiFailure failure) {
    long now = clock.getAsLong();
    if (failures++ == 0) {
      since = now;
    }
    onSchema = failure.kind() == Kind.STALE_SCHEMA;
    lastReason = failure.reason();
    boolean refusal = REFUSALS.contains(failure.kind());
    if (failure.kind() == Kind.FATAL || (refusal && ++refusals == MAX_REFUSALS)) {
      throw new ConnectException("The table " + table + " cannot be written. " + failure.reason());
    }
    Duration waited = Duration.ofNanos(now - since);
    if (waited.compareTo(limit) > 0) {
      throw new ConnectException(
          "The table %s has made no progress for longer than %s. Remove the cause and restart the task: %s"
              .formatted(table, SinkKeys.RETRY_TIMEOUT, failure.reason()));
    }
    nextTry = now + BACKOFF.after(failures).toNanos();
    if (failures == 1) {
      LOG.info(
          "The table {} waits for {}. {}", table, onSchema ? SCHEMA : "another try", lastReason);
    }
  }

  /** Call this while rows wait. It also reports a call that neither fails nor ends. */
  void watch(Supplier<String> awaited) {
    long now = clock.getAsLong();
    if (!waiting) {
      waiting = true;
      waitingSince = now;
      nextReport = now + FIRST_REPORT.toNanos();
    } else if (now - nextReport >= 0) {
      nextReport = now + REPORT_INTERVAL.toNanos();
      String why = isOnSchema() ? "It waits for " + SCHEMA + "." : awaited.get();
      LOG.warn(
          "The table {} has made no progress for {} s. {}",
          table,
          Duration.ofNanos(now - waitingSince).toSeconds(),
          isOn() ? (why + " Its last try failed: " + lastReason).strip() : why);
    }
  }

  void progress() {
    waiting = false;
  }

  void end() {
    progress();
    if (failures > 1) {
      long seconds = Duration.ofNanos(clock.getAsLong() - since).toSeconds();
      LOG.info("The table {} takes rows again, after {} s.", table, seconds);
    }
    failures = 0;
    refusals = 0;
  }
}
