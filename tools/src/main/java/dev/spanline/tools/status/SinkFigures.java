package dev.spanline.tools.status;

import com.google.common.collect.ImmutableMap;
import dev.spanline.tools.Wording;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What only the workers' metrics know of a sink. */
record SinkFigures(Look look, Health health) {
  /** How many times the limit for standing still an applied watermark may trail without a note. */
  private static final int USUAL_TRAIL = 5;

  List<Health.Finding> waits() {
    long forColumn = metric("tables-waiting-for-column");
    return Stream.of(
            waiting(
                "waiting_events",
                metric("waiting-events") + metric("deferred-records"),
                "event",
                "Waiting for a parent, a unique value or DDL",
                "The worker's log names one. Supply the missing rows; after wait.timeout.ms the events become dead letters."),
            waiting(
                "tables_waiting_for_column",
                forColumn,
                "table",
                "Waiting for BigQuery to accept a new column",
                "Wait. That usually takes under a minute, and at times hours."),
            waiting(
                "tables_retrying",
                metric("tables-stalled") - forColumn,
                "table",
                "Retrying calls to BigQuery that failed",
                "The worker's log has the table, the address and the error."))
        .flatMap(Optional::stream)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  void reportDoubtfulEvents() {
    ImmutableMap.of(
            "tied",
            "another had the same position",
            "overruled",
            "the log calls them old, though the clock does not")
        .forEach(
            (kind, meaning) -> {
              long count = metric(kind + "-events-total");
              if (count > 0) {
                health.figures.put(kind + "_events", count);
                health.note(
                    "Skipped as %s, since %s: %s."
                        .formatted(kind, meaning, Wording.count(count, "event")),
                    "Compare the rows that the worker's log names with the source. A restart clears the count.");
                health.unfinished.add("it has " + kind + " events");
              }
            });
  }

  void reportWatermark() {
    LongSummaryStatistics applied = look.metrics().of(health.name, "applied-watermark-ms");
    if (applied.getCount() == 0) {
      return;
    }
    Instant time = Instant.ofEpochMilli(applied.getMax());
    if (applied.getMax() > 0) {
      health.figure(
          "applied_watermark",
          time.toString(),
          "applied up to " + Wording.time(look.since(time)) + " ago");
    }
    if (look.since(time).compareTo(look.limit().multipliedBy(USUAL_TRAIL)) > 0) {
      health.note(
          applied.getMax() > 0
              ? "Its applied watermark is old."
              : "It has no applied watermark yet.",
          "That is so during a snapshot. Otherwise the log of task 0 says what it waits for.");
    }
  }

  private Optional<Health.Finding> waiting(
      String figure, long count, String noun, String what, String remedy) {
    if (count <= 0) {
      return Optional.empty();
    }
    health.figures.put(figure, count);
    return Optional.of(new Health.Finding(what + ": " + Wording.count(count, noun) + ".", remedy));
  }

  private long metric(String attribute) {
    return look.metrics().sum(health.name, attribute);
  }
}
