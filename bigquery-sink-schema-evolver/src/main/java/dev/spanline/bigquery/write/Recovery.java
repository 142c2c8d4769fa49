package dev.spanline.bigquery.write;

import dev.spanline.bigquery.api.ApiFailure;

/**
 * What a lane does about one kind of failure.
 *
 * @param afterCall if a call in the background failed, which seldom warrants a new stream
 * @param afterAppend if an append failed
 * @param afterRepeat if an append failed and the table has already been refusing
 * @param refusal whether it is unlikely to pass, so that a few in a row stop the task
 */
record Recovery(Action afterCall, Action afterAppend, Action afterRepeat, boolean refusal) {
  enum Action {
    /** Backs off, and sends the same again. */
    RESEND,
    /** Backs off, and reads the table before it sends again. */
    REREAD_TABLE,
    /** As REREAD_TABLE, and asks whether the sink may append. */
    CHECK_PERMISSION,
    /** As REREAD_TABLE, and gives up an exactly-once stream. */
    NEW_STREAM,
    REJECT_ROWS,
    SEARCH_FOR_BAD_ROWS,
    STOP
  }

  static Recovery of(ApiFailure.Kind kind) {
    return switch (kind) {
      case TRANSIENT -> always(Action.RESEND);
      case STALE_SCHEMA -> always(Action.REREAD_TABLE);
      case DENIED -> always(Action.CHECK_PERMISSION);
      case STREAM_ENDED, OFFSET_TAKEN, OFFSET_AHEAD -> always(Action.NEW_STREAM);
      case NOT_FOUND ->
          new Recovery(Action.REREAD_TABLE, Action.NEW_STREAM, Action.NEW_STREAM, false);
      case BAD_ROWS ->
          new Recovery(Action.REREAD_TABLE, Action.REJECT_ROWS, Action.REJECT_ROWS, false);
      case INVALID ->
          new Recovery(Action.REREAD_TABLE, Action.REREAD_TABLE, Action.SEARCH_FOR_BAD_ROWS, true);
      case TOO_LARGE ->
          new Recovery(Action.REREAD_TABLE, Action.REREAD_TABLE, Action.REREAD_TABLE, true);
      // While BigQuery thinks that a stream's dead connection is alive, it refuses new ones.
      case REFUSED, FORBIDDEN ->
          new Recovery(Action.REREAD_TABLE, Action.REREAD_TABLE, Action.NEW_STREAM, true);
      case FATAL -> always(Action.STOP);
    };
  }

  private static Recovery always(Action action) {
    return new Recovery(action, action, action, false);
  }
}
