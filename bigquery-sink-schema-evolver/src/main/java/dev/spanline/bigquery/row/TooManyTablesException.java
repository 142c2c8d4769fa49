package dev.spanline.bigquery.row;

import org.apache.kafka.connect.errors.ConnectException;

/** A record needs one table more than a task may know. None of its rows has been made. */
public final class TooManyTablesException extends ConnectException {
  TooManyTablesException() {
    super(
        "One task can have rows waiting for %d tables at most. Raise tasks.max, or lower consumer.override.max.poll.records."
            .formatted(RecordEncoder.MAX_TABLES));
  }
}
