package dev.spanline.sandbox.faults.inject;

import dev.spanline.sandbox.faults.inject.Event.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Which events a seed has. They overlap within a round. */
public final class Plan {
  private static final List<Kind> OF_PROCESSES =
      List.of(Kind.KILL_WORKER, Kind.FREEZE_WORKER, Kind.RESTART_BROKER);
  private static final List<Kind> OF_SPANNER =
      List.of(Kind.DROP_SPANNER, Kind.LOSE_SPANNER_ANSWERS, Kind.DELAY_SPANNER);
  private static final List<Kind> OF_BIGQUERY =
      List.of(Kind.DROP_BIGQUERY, Kind.LOSE_BIGQUERY_ANSWERS, Kind.DELAY_BIGQUERY);

  private Plan() {}

  /**
   * A round has one fault of a process, two of Spanner, two of BigQuery, a new task count, two
   * schema changes, and some bad records. Each kind of fault has its turn before any comes again.
   *
   * @param freezes if false, a worker is killed where it would be frozen
   */
  public static List<List<Event>> rounds(Random random, int count, boolean freezes) {
    List<Kind> processes = shuffled(OF_PROCESSES, random);
    List<Kind> spanner = shuffled(OF_SPANNER, random);
    List<Kind> bigQuery = shuffled(OF_BIGQUERY, random);
    if (!freezes) {
      Collections.replaceAll(processes, Kind.FREEZE_WORKER, Kind.KILL_WORKER);
    }
    List<List<Event>> rounds = new ArrayList<>();
    for (int round = 0; round < count; round++) {
      // One fault of each service comes first, while the pipeline is still in full flow.
      rounds.add(
          List.of(
              event(spanner.get(2 * round % spanner.size()), 0, 1, random),
              event(spanner.get((2 * round + 1) % spanner.size()), 1, 8, random),
              event(bigQuery.get(2 * round % bigQuery.size()), 0, 1, random),
              event(bigQuery.get((2 * round + 1) % bigQuery.size()), 1, 8, random),
              event(processes.get(round % processes.size()), 1, 3, random),
              event(Kind.CHANGE_TASKS, 1, 8, random),
              event(Kind.CHANGE_SCHEMA, 0, 2, random),
              event(Kind.CHANGE_SCHEMA, 2, 8, random),
              event(Kind.PLANT_BAD_RECORDS, 2, 8, random)));
    }
    return rounds;
  }

  private static Event event(Kind kind, int fromSecond, int toSecond, Random random) {
    Duration after = Duration.ofMillis(random.nextInt(fromSecond * 1000, toSecond * 1000));
    return new Event(kind, after, random.nextInt(Integer.MAX_VALUE));
  }

  private static List<Kind> shuffled(List<Kind> kinds, Random random) {
    List<Kind> copy = new ArrayList<>(kinds);
    Collections.shuffle(copy, random);
    return copy;
  }
}
