package dev.spanline.bigquery.write;

import dev.spanline.bigquery.row.EncodedRow;
import dev.spanline.common.sink.HeldRecord;

/**
 * A row that BigQuery has not yet acknowledged.
 *
 * @param takenAt when the task got its record, in epoch milliseconds
 */
record HeldRow(HeldRecord source, EncodedRow encoded, long takenAt) {
  /** A record's timestamp may be missing, or ahead of the worker's clock. */
  long dueSince() {
    Long timestamp = source.record().timestamp();
    return timestamp == null ? takenAt : Math.min(timestamp, takenAt);
  }

  int size() {
    return encoded.bytes().size();
  }

  /** What it takes from the byte budget; gRPC holds a second copy of it while it is sent. */
  long weight() {
    return source.weight() + 2L * size();
  }
}
