package dev.spanline.sink.apply;

import com.google.cloud.spanner.DatabaseNotFoundException;
import com.google.cloud.spanner.InstanceNotFoundException;
import com.google.cloud.spanner.SpannerException;
import dev.spanline.common.spanner.SpannerErrors;
import io.grpc.Status;
import java.util.Locale;
import java.util.regex.Pattern;

/** What a failure of Spanner means for a batch. */
public enum BatchFailure {
  /** It lost a lock and wrote nothing. Try again soon. */
  ABORTED,
  /** Try again later. A commit that failed this way may have happened. */
  TRANSIENT,
  /** A table or column is gone. Read the schemas, then try again. */
  SCHEMA_CHANGED,
  /** A change needs another event first: its parent, its children's deletes, a unique value. */
  BLOCKED,
  /** A change is at fault, or there are too many at once. */
  REFUSED,
  /** Its text is not known, so the fault may be a change's or the whole database's. */
  UNEXPLAINED,
  /** No change can be written until an operator acts. */
  FATAL;

  private static final Pattern MISSING_ROW =
      Pattern.compile("parent row|parent table|\\brow \\W.* is missing|\\brow\\b.* not found");
  private static final Pattern MISSING_SCHEMA = Pattern.compile("(table|column) not found");
  private static final Pattern STALE_SCHEMA =
      Pattern.compile(
          "(table|column) not found|unrecognized name|(relation|column) \\S+ does not exist");
  private static final Pattern DEPENDENCY =
      Pattern.compile("foreign key|child (row|table)|integrity constraint violation");

  private static final Pattern LOST_KEY =
      Pattern.compile("kms key required by the spanner|external key error");
  private static final Pattern BAD_ROW =
      Pattern.compile(
          "check constraint|must not be null|null value for (not null )?column|too many mutations"
              + "|size limit for this column|size for a single column|timestamps in the future");
  private static final Pattern TOO_LARGE = Pattern.compile("larger than max|exceeds maximum size");

  public static BatchFailure of(SpannerException e) {
    if (e instanceof DatabaseNotFoundException || e instanceof InstanceNotFoundException) {
      return FATAL;
    }
    String text = String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT);
    Status status = SpannerErrors.statusOf(e);
    return switch (status.getCode()) {
      case ABORTED -> ABORTED;
      case ALREADY_EXISTS -> BLOCKED;
      case NOT_FOUND -> notFound(text, status);
      case FAILED_PRECONDITION -> failedPrecondition(text, status);
      case INVALID_ARGUMENT -> STALE_SCHEMA.matcher(text).find() ? SCHEMA_CHANGED : ofRow(text);
      case OUT_OF_RANGE -> ofRow(text);
      case RESOURCE_EXHAUSTED -> TOO_LARGE.matcher(text).find() ? REFUSED : TRANSIENT;
      default -> SpannerErrors.isTransient(status) ? TRANSIENT : FATAL;
    };
  }

  /** Whether the very same request may succeed later. */
  public boolean isRetriable() {
    return this == TRANSIENT || this == ABORTED;
  }

  /** Rows come first, since their messages quote keys, which can hold any words. */
  private static BatchFailure notFound(String text, Status status) {
    if (MISSING_ROW.matcher(text).find()) {
      return BLOCKED;
    }
    if (text.contains("database not found") || text.contains("instance not found")) {
      return FATAL;
    }
    if (SpannerErrors.isSessionLost(status) || text.contains("transaction not found")) {
      return TRANSIENT;
    }
    return MISSING_SCHEMA.matcher(text).find() ? SCHEMA_CHANGED : UNEXPLAINED;
  }

  private static BatchFailure failedPrecondition(String text, Status status) {
    if (DEPENDENCY.matcher(text).find()) {
      return BLOCKED;
    }
    if (LOST_KEY.matcher(text).find()) {
      return FATAL;
    }
    return SpannerErrors.isTransactionLost(status) ? TRANSIENT : ofRow(text);
  }

  private static BatchFailure ofRow(String text) {
    return BAD_ROW.matcher(text).find() ? REFUSED : UNEXPLAINED;
  }
}
