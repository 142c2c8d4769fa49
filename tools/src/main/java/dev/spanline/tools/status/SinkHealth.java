package dev.spanline.tools.status;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.spanline.common.config.Spelling;
import dev.spanline.common.sink.DeadLetters;
import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.KafkaView;
import dev.spanline.tools.Wording;
import dev.spanline.tools.replay.DeadLetter;
import dev.spanline.tools.replay.LetterRange;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** Judges a sink by its consumer group and its dead letters. */
final class SinkHealth {
  private static final int MOST_LETTERS = 10_000;
  private static final int LONGEST_CAUSE = 400;

  /** A sink never commits past the markers that end the last transactions of a source's tasks. */
  private static final int TRAILING_MARKERS = 8;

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
    SinkFigures figures = new SinkFigures(look, health);
    List<Health.Finding> waits = figures.waits();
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
      health.unfinished.add("a topic that it lists does not exist");
    }
    health.notes.addAll(waits);
    deadLetters();
    figures.reportDoubtfulEvents();
    figures.reportWatermark();
  }

  private void backlog(
      List<TopicPartition> partitions, boolean running, List<Health.Finding> waits) {
    Map<TopicPartition, Long> committed = kafka.committed(file.group());
    Map<TopicPartition, Long> starts = kafka.starts(partitions);
    Map<TopicPartition, KafkaView.Place> unread = kafka.unread(committed, partitions);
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
    if (ends.values().stream().allMatch(end -> end == 0)) {
      health.note(
          "Its topics have never had a record: "
              + Wording.some(partitions.stream().map(TopicPartition::topic).distinct().toList())
              + ".",
          "Check their names, since a broker may create a mistyped topic when the sink asks for it.");
      health.unfinished.add("it has had no record");
    }
    kafka.newest(partitions).ifPresent(time -> health.newestRecord = time);

    List<TopicPartition> overtaken =
        partitions.stream()
            .filter(
                partition ->
                    committed.getOrDefault(partition, Long.MAX_VALUE)
                        < starts.getOrDefault(partition, 0L) - TRAILING_MARKERS)
            .toList();
    if (!overtaken.isEmpty()) {
      health.problem(
          "Retention has removed records that it had not committed, in "
              + Wording.some(overtaken)
              + ".",
          "Raise the topics' retention, and run spanline verify --repair or take a snapshot.");
    }
    hiddenByTransactions(kafka.undecided(ends));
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

  private void hiddenByTransactions(Map<TopicPartition, Long> from) {
    if (!from.isEmpty()) {
      health.unfinished.add("a Kafka transaction is open");
    }
    List<TopicPartition> hanging =
        from.entrySet().stream()
            .filter(
                open ->
                    look.isStuck(
                        health,
                        List.of("transaction", open.getKey()),
                        open.getValue(),
                        Duration.ZERO))
            .map(Map.Entry::getKey)
            .toList();
    if (!hanging.isEmpty()) {
      health.problem(
          "An open Kafka transaction hides the records of " + Wording.some(hanging) + ".",
          "Check its producer. If that is gone, find it with kafka-transactions.sh find-hanging, and abort it.");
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

  private void deadLetters() {
    if (file.get(DeadLetters.TOPIC).isEmpty()) {
      return;
    }
    LetterRange range = LetterRange.of(kafka, file);
    if (range.expired() > 0) {
      expired(range);
    }
    Multiset<String> causes = HashMultiset.create();
    kafka.read(
        range.starts(),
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

  private void expired(LetterRange range) {
    Health.Finding finding =
        new Health.Finding(
            "Up to "
                + Wording.count(range.expired(), "dead letter")
                + " expired with no known resend.",
            "Run spanline verify --repair, and then spanline replay --discard --cause expired.");
    (range.everSettled() || file.keepsWatermark() ? health.problems : health.notes).add(finding);
    health.unfinished.add("dead letters have expired");
  }
}
