package dev.spanline.tools.status;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.spanline.common.sink.DeadLetters;
import dev.spanline.common.sink.SinkGroups;
import dev.spanline.datastream.config.FilesConfig;
import dev.spanline.tools.ConnectApi;
import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.HttpService;
import dev.spanline.tools.KafkaFailures;
import dev.spanline.tools.KafkaView;
import dev.spanline.tools.Wording;
import dev.spanline.tools.jdbc.DebeziumFile;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;

/** Looks at a cluster, again and again. */
final class Survey {
  private static final List<String> SUBSCRIPTION_KEYS =
      List.of("topics", "topics.regex", DeadLetters.TOPIC, SinkGroups.GROUP_KEY);

  private final ConnectApi connect;
  private final KafkaView kafka;
  private final List<HttpService> exporters;
  private final Duration limit;
  private final Stillness stillness = new Stillness();

  /** Validation calls the services, so one answer serves for a while. */
  private final LoadingCache<JsonNode, List<String>> diagnoses;

  Survey(ConnectApi connect, KafkaView kafka, List<HttpService> exporters, Duration limit) {
    this.connect = connect;
    this.kafka = kafka;
    this.exporters = exporters;
    this.limit = limit;
    diagnoses =
        CacheBuilder.newBuilder()
            .maximumSize(1_000)
            .expireAfterWrite(Duration.ofMinutes(2))
            .build(CacheLoader.from(this::validate));
  }

  ClusterReport look() {
    ClusterReport report =
        new ClusterReport(Instant.now(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    stillness.look();
    Look look =
        new Look(
            report.time(),
            limit,
            connect,
            metrics(report),
            stillness,
            one -> diagnoses.getUnchecked(one.config()));
    try {
      survey(look, Deployed.all(connect), report);
    } catch (ConnectApi.Failure e) {
      report.problems().add(String.valueOf(e.getMessage()));
    }
    return report;
  }

  private void survey(Look look, List<Deployed> all, ClusterReport report) {
    Optional<Set<String>> topics = askKafka(report, kafka::topics);
    Map<String, Health> sources = new LinkedHashMap<>();
    SourceHealth judge = new SourceHealth(look);
    for (Deployed one : all) {
      if (one.file().isSpanlineSource()) {
        sources.put(one.name(), judge.ofSpanner(one));
      } else if (one.file().isDatastreamSource()) {
        sources.put(one.name(), judge.ofDatastream(one));
      } else if (DebeziumFile.of(one.file()).isPresent()
          && all.stream().anyMatch(sink -> sink.file().isSink() && feeds(one, sink, topics))) {
        sources.put(one.name(), judge.ofDebezium(one));
      }
    }
    report.connectors().addAll(sources.values());
    for (Deployed sink : all.stream().filter(one -> one.file().isSink()).toList()) {
      Health health =
          sink.health(sink.file().isSpannerSink() ? "Spanner sink" : "BigQuery sink", connect);
      report.connectors().add(health);
      List<String> hidden =
          SUBSCRIPTION_KEYS.stream().filter(sink.file().unresolved()::contains).toList();
      if (!hidden.isEmpty()) {
        health.problem(
            "Its topics are not known, since only the workers can fill in "
                + Wording.some(hidden)
                + ".",
            "Run this on a worker, or give this machine that file or variable.");
      } else if (topics
          .flatMap(
              names ->
                  askKafka(
                      report,
                      () -> {
                        new SinkHealth(look, kafka, sink, health).judge(names);
                        return true;
                      }))
          .isEmpty()) {
        health.problem("Its topics and its group cannot be read.", "See Kafka's error.");
      }
      if (sink.file().isSpannerSink()) {
        report
            .cutovers()
            .add(
                Cutover.of(
                    look,
                    health,
                    all.stream()
                        .filter(source -> feeds(source, sink, topics))
                        .map(source -> sources.get(source.name()))
                        .filter(Objects::nonNull)
                        .toList()));
      }
    }
  }

  /** By the topics that there are, or else by the start of the names that the sink asks for. */
  private static boolean feeds(Deployed source, Deployed sink, Optional<Set<String>> topics) {
    ConnectorFile file = source.file();
    if (sink.file().unresolved().contains("topics.regex")) {
      return false;
    }
    if (file.isDatastreamSource()) {
      return sink.file().reads(file.routing().route(file.get(FilesConfig.TOPIC)));
    }
    String start =
        file.routing().route(file.get("topic.prefix") + ".any.any").replaceFirst("(any.?)*$", "");
    String asked =
        ","
            + (sink.file().get("topics") + sink.file().get("topics.regex"))
                .replaceAll("[\\\\\\[\\] ^(]", "");
    return !start.isEmpty()
        && (asked.contains("," + start)
            || topics.orElse(Set.of()).stream()
                .anyMatch(topic -> topic.startsWith(start) && sink.file().reads(topic)));
  }

  private static <T> Optional<T> askKafka(ClusterReport report, Supplier<T> question) {
    try {
      return Optional.of(question.get());
    } catch (KafkaException e) {
      report.problems().add("Kafka cannot be read: " + KafkaFailures.explain(e));
      return Optional.empty();
    }
  }

  private WorkerMetrics metrics(ClusterReport report) {
    WorkerMetrics metrics = new WorkerMetrics();
    for (HttpService exporter : exporters) {
      try {
        HttpResponse<String> page =
            exporter.call("GET", exporter.hasPath() ? "" : "/metrics", null);
        if (page.statusCode() != 200) {
          report
              .problems()
              .add(exporter + " answers with HTTP " + page.statusCode() + ". Check --metrics.");
        }
        metrics.add(page.body());
      } catch (IOException e) {
        report
            .problems()
            .add(exporter + " does not answer. Check --metrics, and that its worker runs.");
      }
    }
    return metrics;
  }

  private List<String> validate(JsonNode config) {
    try {
      return connect.validate(config);
    } catch (ConnectApi.Failure readOnlyOrBusy) {
      return List.of();
    }
  }
}
