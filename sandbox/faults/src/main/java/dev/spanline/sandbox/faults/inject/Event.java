package dev.spanline.sandbox.faults.inject;

import java.time.Duration;

/**
 * Something that happens during a round.
 *
 * @param after the time from the start of the round
 * @param choice a number, never negative, that decides the details: which worker, how long
 */
public record Event(Kind kind, Duration after, int choice) {
  /** All are faults but the schema change. */
  public enum Kind {
    KILL_WORKER,
    FREEZE_WORKER,
    RESTART_BROKER,
    CHANGE_TASKS,
    DROP_SPANNER,
    LOSE_SPANNER_ANSWERS,
    DELAY_SPANNER,
    DROP_BIGQUERY,
    LOSE_BIGQUERY_ANSWERS,
    DELAY_BIGQUERY,
    CHANGE_SCHEMA,
    PLANT_BAD_RECORDS
  }
}
