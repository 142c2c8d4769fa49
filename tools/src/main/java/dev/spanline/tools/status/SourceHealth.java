package dev.spanline.tools.status;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import dev.spanline.common.config.GcpSettings;
import dev.spanline.common.spanner.SpannerSettings;
import dev.spanline.datastream.config.FilesConfig;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.lineage.SourceProgress;
import dev.spanline.source.time.Nanos;
import dev.spanline.tools.ConnectApi;
import dev.spanline.tools.Wording;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.KafkaException;

/** Judges the sources. */
record SourceHealth(Look look) {
  private static final String READ_THE_LOG =
      "The worker's log says what it waits for. If it says nothing, Kafka is not taking its records, or offset.flush.interval.ms is above a minute.";

  /** The time that a fresh watermark may take to be stored. */
  private static final Duration STORING = Duration.ofSeconds(5);

  private static final Set<String> TIMING_KEYS =
      Set.of("progress.interval.ms", "heartbeat.interval.ms", "end.timestamp");

  Health ofSpanner(Deployed source) {
    Health health = source.health("Spanner source", look.connect());
    try {
      JsonNode offsets = look.connect().offsets(source.name());
      Map<Integer, Map<String, Object>> byTask = new TreeMap<>();
      offsets.forEach(
          one ->
              byTask.put(
                  one.at("/partition/task").asInt(),
                  new ObjectMapper()
                      .convertValue(
                          one.path("offset"), new TypeReference<Map<String, Object>>() {})));
      judge(source, health, SourceProgress.of(byTask), byTask);
    } catch (ConnectApi.Failure | KafkaException e) {
      health.problem(
          "Its offsets cannot be read. " + e.getMessage(),
          "If that is a timeout, look for a hanging transaction in Connect's offsets topic, with kafka-transactions.sh find-hanging.");
    }
    return health;
  }

  Health ofDatastream(Deployed source) {
    Health health = source.health("Datastream source", look.connect());
    String name = source.name();
    if (!health.problems.isEmpty()) {
      return health;
    }
    look.diagnosis()
        .apply(source)
        .forEach(
            cause ->
                health.problem(
                    "The worker finds: " + cause,
                    "Repair that. The connector retries, and goes on by itself."));
    if (look.metrics().of(name, "files-waiting").getCount() < source.tasks()) {
      health.summary.add("its backlog needs --metrics");
      health.unfinished.add("only the metrics of all workers show whether it has read every file");
      return health;
    }
    health.publishedUpTo =
        Optional.of(Instant.ofEpochMilli(look.metrics().of(name, "listed-ms").getMin()));
    long waiting = look.metrics().sum(name, "files-waiting");
    health.figure("files_waiting", waiting, Wording.count(waiting, "file") + " waiting");
    if (waiting > 0) {
      Duration lag = Duration.ofMillis(look.metrics().of(name, "lag-ms").getMax());
      health.figure("behind_seconds", lag.toSeconds(), Wording.time(lag) + " behind");
      health.unfinished.add("files are waiting");
      if (health.problems.isEmpty()
          && look.isStuck(
              health,
              "files",
              look.metrics().sum(name, "changes-total") + look.metrics().sum(name, "files-total"),
              Duration.ZERO)) {
        health.problem("It has read nothing for " + Wording.time(look.limit()) + ".", READ_THE_LOG);
      }
    }
    long unreadable = look.metrics().sum(name, "unreadable-total");
    if (unreadable > 0) {
      health.problem(
          Wording.count(unreadable, "place") + " could not be published.",
          "Read the topic "
              + source.file().get(FilesConfig.ERRORS_TOPIC)
              + ", and put repaired files in the bucket. A restart clears the count.");
    }
    return health;
  }

  Health ofDebezium(Deployed source) {
    Health health = source.health("Debezium source", look.connect());
    try {
      JsonNode offsets = look.connect().offsets(source.name());
      if (offsets.isEmpty()) {
        health.unfinished.add("it has stored no offset");
      }
      if (offsets
          .valueStream()
          .map(one -> one.path("offset"))
          .anyMatch(SourceHealth::isInSnapshot)) {
        health.figure("snapshot", true, "in a snapshot");
        health.unfinished.add("its snapshot has not ended");
      }
    } catch (ConnectApi.Failure e) {
      health.note(
          "Its offsets cannot be read. " + e.getMessage(),
          "Check by its own log that its snapshot has ended.");
      health.unfinished.add("its offsets cannot be read");
    }
    return health;
  }

  private static boolean isInSnapshot(JsonNode offset) {
    return offset.has("incremental_snapshot_collections")
        || (!offset.path("snapshot").asText("false").equals("false")
            && !offset.path("snapshot_completed").asBoolean()
            && !offset.path("last_snapshot_record").asBoolean());
  }

  private void judge(Deployed source, Health health, SourceProgress progress, Object offsets) {
    // Only these, since the others may name secrets that this machine lacks.
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                GcpSettings.PROJECT_ID,
                "any",
                SpannerSettings.INSTANCE_ID,
                "any",
                SpannerSettings.DATABASE_ID,
                "any",
                "spanner.change.stream",
                "any",
                "topic.prefix",
                "any"));
    settings.putAll(
        Maps.filterKeys(
            source.file().settings(),
            key -> TIMING_KEYS.contains(key) && !source.file().unresolved().contains(key)));
    SourceConfig config = new SourceConfig(settings);
    Duration step = config.progressInterval().plus(config.heartbeatInterval());
    progress.watermark().ifPresent(time -> health.figures.put("watermark", time.toString()));
    boolean running = health.problems.isEmpty();
    if (!progress.snapshotRanges().isEmpty()) {
      long ranges = progress.snapshotRanges().values().stream().mapToLong(Long::longValue).sum();
      health.figure(
          "snapshot_ranges",
          progress.snapshotRanges(),
          "snapshot: %s left in %s"
              .formatted(
                  Wording.count(ranges, "range"),
                  Wording.some(progress.snapshotRanges().keySet())));
      if (look.metrics().of(source.name(), "snapshot-rows-total").getCount() > 0) {
        long rows = look.metrics().sum(source.name(), "snapshot-rows-total");
        health.figure("snapshot_rows", rows, Wording.count(rows, "row") + " read");
      }
      health.unfinished.add("its snapshot has not ended");
      if (running && look.isStuck(health, "snapshot", offsets, step)) {
        look.stuck(
            source,
            health,
            "Its snapshot has not moved for " + Wording.time(look.limit()) + ".",
            READ_THE_LOG);
      }
      return;
    }
    Instant watermark = progress.watermark().orElse(Instant.EPOCH);
    if (Nanos.of(watermark) >= config.end()) {
      health.summary.add("has reached end.timestamp");
      return;
    }
    Duration behind = look.since(watermark);
    if (progress.watermark().isPresent()) {
      health.figure(
          "behind_seconds", behind.toSeconds(), "watermark " + Wording.time(behind) + " ago");
    } else {
      health.summary.add("no watermark yet");
    }
    health.publishedUpTo = Optional.of(watermark);
    if (running
        && behind.compareTo(step.plus(STORING)) > 0
        && look.isStuck(health, "watermark", watermark, step)) {
      look.stuck(
          source,
          health,
          "Its watermark has not moved for " + Wording.time(look.limit()) + ".",
          READ_THE_LOG);
    }
  }
}
