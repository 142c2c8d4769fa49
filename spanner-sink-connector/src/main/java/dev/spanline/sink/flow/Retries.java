package dev.spanline.sink.flow;

import com.google.cloud.spanner.SpannerException;
import com.google.common.base.Throwables;
import dev.spanline.common.Backoff;
import dev.spanline.sink.apply.BatchFailure;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces the attempts after failures that are about no single record. */
final class Retries {
  private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
  private static final Backoff AFTER_ABORT =
      new Backoff(Duration.ofMillis(8), Duration.ofSeconds(1));
  private static final int MAX_SCHEMA_FAILURES = 8;
  private static final int FAILURES_PER_REMINDER = 30;
  private static final Duration NOTABLE_ABORTS = Duration.ofSeconds(10);

  private final SinkMetrics metrics;
  private final String address;
  private final InstantSource clock;
  private Instant firstFailure = Instant.MIN;
  private int failures;
  private int schemaFailures;
  private boolean reported;

  Retries(SpannerPipeline.Parts parts) {
    this.metrics = parts.metrics();
    this.address = parts.address();
    this.clock = parts.clock();
  }

  /** The wait before the next attempt. Throws if trying again is of no use. */
  Duration after(SpannerException e) {
    BatchFailure failure = BatchFailure.of(e);
    boolean passing =
        switch (failure) {
          case ABORTED, TRANSIENT -> true;
          case SCHEMA_CHANGED -> ++schemaFailures <= MAX_SCHEMA_FAILURES;
          case BLOCKED, REFUSED, UNEXPLAINED, FATAL -> false;
        };
    if (!passing) {
      // Failures about rows never come here, so this text quotes none.
      throw new ConnectException(
          "Spanner at %s cannot be used. Repair this, then restart the task: %s"
              .formatted(address, e.getMessage()));
    }
    metrics.retries.increment();
    if (failures++ == 0) {
      firstFailure = clock.instant();
    }
    boolean aborted = failure == BatchFailure.ABORTED;
    boolean notable = !aborted || clock.instant().isAfter(firstFailure.plus(NOTABLE_ABORTS));
    if (failures % FAILURES_PER_REMINDER == 0 || (!reported && notable)) {
      reported = true;
      LOG.warn(
          "Spanner at {} failed ({}) at attempt {}. Trying again.",
          address,
          withoutValues(e),
          failures);
    }
    return (aborted ? AFTER_ABORT : Backoff.TRANSIENT).after(failures);
  }

  void succeeded() {
    if (reported) {
      LOG.info("Spanner answers again, after {} failed attempts.", failures);
    }
    failures = 0;
    schemaFailures = 0;
    reported = false;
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
