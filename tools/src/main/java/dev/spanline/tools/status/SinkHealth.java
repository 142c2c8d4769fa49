package dev.spanline.tools.status;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.spanline.common.config.Spelling;
import dev.spanline.common.sink.DeadLetters;
import dev.spanline.common.sink.SinkGroups;
import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.KafkaView;
import dev.spanline.tools.Wording;
import dev.spanline.tools.replay.DeadLetter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** Judges a sink by its consumer group, its dead letters and its metrics. */
final class SinkHealth {
  private static final int MOST_LETTERS = 10_000;
  private static final int LONGEST_CAUSE = 400;

  private final Look look;
  private final KafkaView kafka;
  private final Deployed sink;
  private final ConnectorFile file;
  private final Health health;

  SinkHealth(Look look, KafkaView kafka, Deployed sink, Health health) {
    this.look = look;
    this.kafka = kafka;
    this.sink = sink;
    this.file = sink.file();
    this.health = health;
  }

  void judge(Set<String> allTopics) {
    boolean running = health.problems.isEmpty();
    List<String> topics = allTopics.stream().filter(file::reads).toList();
    List<Health.Finding> waits = waits();
    if (topics.isEmpty()) {
      String key = file.get("topics").isEmpty() ? "topics.regex" : "topics";
      List<String> nearest =
          Spelling.nearest(file.get(key).replaceAll("[\\\\*+]", ""), allTopics, 3);
      health.problem(
          "Its " + key + "=" + file.get(key) + " matches no topic.",
          "Correct it, unless the source has yet to publish its first record."
              + (nearest.isEmpty()
                  ? ""
                  : " The nearest topics are " + String.join(", ", nearest) + "."));
    } else {
      backlog(kafka.partitions(topics), running, waits);
    }
    List<String> missing =
        file.list("topics").stream().filter(topic -> !allTopics.contains(topic)).toList();
    if (!topics.isEmpty() && !missing.isEmpty()) {
      health.note(
          "There is no topic " + Wording.some(missing) + ".",
          "Correct topics, unless that is still to come.");
    }
    health.notes.addAll(waits);
    deadLetters();
    doubtfulEvents();
    LongSummaryStatistics applied = look.metrics().of(sink.name(), "applied-watermark-ms");
    if (applied.getSum() > 0) {
      Instant time = Instant.ofEpochMilli(applied.getMax());
      health.figure(
          "applied_watermark",
          time.toString(),
          "applied up to " + Wording.time(look.since(time)) + " ago");
    }
  }

  private void backlog(
      List<TopicPartition> partitions, boolean running, List<Health.Finding> waits) {
    Map<TopicPartition, Long> committed = kafka.committed(file.group());
    Map<TopicPartition, Long> starts = kafka.starts(partitions);
    Map<TopicPartition, KafkaView.Place> unread =
        kafka.firstRecords(
            Maps.toMap(
                partitions,
                partition ->
                    Math.max(
                        committed.getOrDefault(partition, 0L),
                        starts.getOrDefault(partition, 0L))));
    Map<TopicPartition, Long> ends = kafka.ends(partitions);
    long records =
        unread.entrySet().stream()
            .mapToLong(first -> ends.getOrDefault(first.getKey(), 0L) - first.getValue().offset())
            .sum();
    Duration behind =
        unread.values().stream()
            .map(first -> look.since(first.time()))
            .max(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
    health.figures.put("behind_seconds", behind.toSeconds());
    health.figure(
        "unread_records",
        records,
        records == 0
            ? "caught up"
            : Wording.count(records, "record") + " unread, " + Wording.time(behind) + " behind");
    if (records > 0) {
      health.unfinished.add("it has unread records");
    }
    kafka.newest(partitions).ifPresent(time -> health.newestRecord = time);

    List<TopicPartition> overtaken =
        partitions.stream()
            .filter(
                partition ->
                    committed.getOrDefault(partition, Long.MAX_VALUE)
                        < starts.getOrDefault(partition, 0L) - 1)
            .toList();
    if (!overtaken.isEmpty()) {
      health.problem(
          "Retention has removed records that it had not committed, in "
              + Wording.some(overtaken)
              + ".",
          "Raise the topics' retention, and run spanline verify --repair or take a snapshot.");
    }
    if (running) {
      stuck(
          unread.entrySet().stream()
              .filter(
                  first ->
                      look.isStuck(
                          health, first.getKey(), first.getValue().offset(), Duration.ZERO))
              .map(Map.Entry::getKey)
              .collect(Collectors.toSet()),
          waits);
    }
  }

  /** Takes the waits for its cause, if there are any. */
  private void stuck(Set<TopicPartition> stuck, List<Health.Finding> waits) {
    if (stuck.isEmpty()) {
      return;
    }
    Set<TopicPartition> assigned = kafka.assigned(file.group());
    Set<TopicPartition> unassigned = Sets.difference(stuck, assigned);
    if (!unassigned.isEmpty()) {
      health.problem(
          "No task reads " + Wording.some(unassigned) + ", which its subscription matches.",
          "A consumer finds new topics only every metadata.max.age.ms. Set consumer.override.metadata.max.age.ms=5000, or run "
              + look.connect().curl("POST", sink.name(), "/restart?includeTasks=true")
              + ". Otherwise check its rights on the topic.");
    }
    Set<TopicPartition> read = Sets.intersection(stuck, assigned);
    if (!read.isEmpty()) {
      String what =
          "Its offsets have stood still for %s in %s."
              .formatted(Wording.time(look.limit()), Wording.some(read));
      look.stuck(
          sink,
          health,
          what + waits.stream().map(wait -> " " + wait.what()).collect(Collectors.joining()),
          waits.isEmpty()
              ? guess()
              : waits.stream().map(Health.Finding::remedy).collect(Collectors.joining(" ")));
      waits.clear();
    }
  }

  private String guess() {
    String likely =
        file.isSpannerSink()
            ? "an event that waits for its parent, a schema update, or Spanner's errors"
            : "a new column that BigQuery has yet to accept, a quota, or BigQuery's errors";
    return "The worker's log names the cause each minute, and --metrics can tell it too. It is likely "
        + likely
        + ".";
  }

  private List<Health.Finding> waits() {
    List<Health.Finding> waits = new ArrayList<>();
    long events = metric("waiting-events") + metric("deferred-records");
    if (events > 0) {
      health.figures.put("waiting_events", events);
      waits.add(
          new Health.Finding(
              "Waiting for a parent, a unique value or DDL: "
                  + Wording.count(events, "event")
                  + ".",
              "The worker's log names one. Supply the missing rows; after wait.timeout.ms the events become dead letters."));
    }
    long forColumn = metric("tables-waiting-for-column");
    if (forColumn > 0) {
      health.figures.put("tables_waiting_for_column", forColumn);
      waits.add(
          new Health.Finding(
              "Waiting for BigQuery to accept a new column: "
                  + Wording.count(forColumn, "table")
                  + ".",
              "Wait. That usually takes under a minute, and at times hours."));
    }
    long failing = metric("tables-stalled") - forColumn;
    if (failing > 0) {
      health.figures.put("tables_retrying", failing);
      waits.add(
          new Health.Finding(
              "Retrying calls to BigQuery that failed: " + Wording.count(failing, "table") + ".",
              "The worker's log has the table, the address and the error."));
    }
    return waits;
  }

  private void deadLetters() {
    String topic = file.get(DeadLetters.TOPIC);
    if (topic.isEmpty()) {
      return;
    }
    Map<TopicPartition, Long> settled = kafka.committed(SinkGroups.ofReplay(sink.name()));
    Multiset<String> causes = HashMultiset.create();
    kafka.read(
        Maps.toMap(
            kafka.partitions(List.of(topic)), partition -> settled.getOrDefault(partition, 0L)),
        record -> {
          DeadLetter letter = new DeadLetter(record);
          if (letter.belongsTo(sink.name())) {
            causes.add(Ascii.truncate(letter.cause(), LONGEST_CAUSE, "..."));
          }
          return causes.size() < MOST_LETTERS;
        });
    health.figures.put("pending_dead_letters", causes.size());
    if (!causes.isEmpty()) {
      health.problem(
          "Pending: %s%s. Most often: %s"
              .formatted(
                  causes.size() < MOST_LETTERS ? "" : "at least ",
                  Wording.count(causes.size(), "dead letter"),
                  Collections.max(causes.elementSet(), Comparator.comparingInt(causes::count))),
          "Repair the cause, then run spanline replay --connect %s --bootstrap-server ... %s --resend"
              .formatted(look.connect().service(), sink.name()));
    }
  }

  private void doubtfulEvents() {
    Map<String, String> meanings =
        ImmutableMap.of(
            "tied",
            "another had the same position",
            "overruled",
            "the log calls them old, though the clock does not");
    meanings.forEach(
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

  private long metric(String attribute) {
    return look.metrics().sum(sink.name(), attribute);
  }
}
