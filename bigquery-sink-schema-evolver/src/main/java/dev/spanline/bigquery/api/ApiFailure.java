package dev.spanline.bigquery.api;

import java.util.Map;

/** A call to BigQuery that failed, sorted by what can be done about it. It quotes no row. */
public final class ApiFailure extends RuntimeException {
  public enum Kind {
    /** Expected to pass. An append may or may not have been applied. */
    TRANSIENT,
    /** Appends see another schema than the REST API does, as they do for a while after a patch. */
    STALE_SCHEMA,
    /** A real denial, or a table that is missing or very new: appends do not tell them apart. */
    DENIED,
    /** The table or stream is gone, or the table was just recreated. */
    NOT_FOUND,
    /** The stream was finalized or has expired. */
    STREAM_ENDED,
    OFFSET_TAKEN,
    OFFSET_AHEAD,
    /** Some rows hold a value that their column does not take. */
    BAD_ROWS,
    /** Refused for a reason that may lie in a row, or in the table. */
    INVALID,
    TOO_LARGE,
    /** Unlikely to pass, but worth a few more tries. */
    REFUSED,
    /** The REST API says that the connector lacks a permission. */
    FORBIDDEN,
    /** Only an operator can help, and the message says how. */
    FATAL
  }

  private final Kind kind;
  private final Map<Integer, String> rowProblems;

  public ApiFailure(Kind kind, String message) {
    this(kind, message, Map.of());
  }

  ApiFailure(Kind kind, String message, Map<Integer, String> rowProblems) {
    super(message, null, false, false);
    this.kind = kind;
    this.rowProblems = rowProblems;
  }

  public Kind kind() {
    return kind;
  }

  /** Adds where the call went, if that may be the trouble. */
  ApiFailure at(String address) {
    return kind == Kind.TRANSIENT ? new ApiFailure(kind, reason() + " (at " + address + ")") : this;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  /** What is wrong with each bad row, by its index in the request. The list may be incomplete. */
  public Map<Integer, String> rowProblems() {
    return rowProblems;
  }
}
