package dev.spanline.sink.flow;

import com.google.cloud.spanner.SpannerException;
import com.google.common.base.Throwables;
import dev.spanline.common.Backoff;
import dev.spanline.common.sink.StallLog;
import dev.spanline.sink.apply.BatchFailure;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces the attempts after failures that are about no single record. */
final class Retries {
  private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
  private static final Backoff AFTER_ABORT =
      new Backoff(Duration.ofMillis(8), Duration.ofSeconds(1));
  private static final int MAX_SCHEMA_FAILURES = 8;

  private final SinkMetrics metrics;
  private final String address;
  private final StallLog stall;
  private int failures;
  private int schemaFailures;

  Retries(String address, SinkMetrics metrics, InstantSource clock) {
    this.metrics = metrics;
    this.address = address;
    this.stall =
        new StallLog("Spanner at " + address, () -> TimeUnit.MILLISECONDS.toNanos(clock.millis()));
  }

  /** The wait before the next attempt. Throws if trying again is of no use. */
  Duration after(SpannerException e) {
    BatchFailure failure = BatchFailure.of(e);
    boolean retriable =
        switch (failure) {
          case ABORTED, TRANSIENT -> true;
          case SCHEMA_CHANGED -> ++schemaFailures <= MAX_SCHEMA_FAILURES;
          case BLOCKED, REFUSED, UNEXPLAINED, FATAL -> false;
        };
    if (!retriable) {
      // Failures about rows never come here, so this text quotes none.
      throw new ConnectException(
          "Spanner at %s cannot be used. Repair this, then restart the task: %s"
              .formatted(address, e.getMessage()));
    }
    metrics.retries.increment();
    // Aborts are routine, so they are logged only if they go on.
    boolean aborted = failure == BatchFailure.ABORTED;
    if (failures++ == 0 && !aborted) {
      LOG.warn("Spanner at {} failed ({}). Retrying.", address, withoutValues(e));
    }
    stall.waiting(() -> "Its last attempt failed: " + withoutValues(e));
    return (aborted ? AFTER_ABORT : Backoff.TRANSIENT).after(failures);
  }

  void succeeded() {
    stall.progress();
    failures = 0;
    schemaFailures = 0;
  }

  /** Only the texts of a failed connection and of a failed token are sure to quote no row. */
  private static String withoutValues(SpannerException e) {
    return switch (e.getErrorCode()) {
      case UNAVAILABLE -> String.valueOf(e.getMessage());
      case UNAUTHENTICATED -> "no access token: " + Throwables.getRootCause(e);
      default -> e.getErrorCode().toString();
    };
  }
}
