package dev.spanline.it.errors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.demo.SampleConfig;
import dev.spanline.sandbox.process.Resources;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.Environment;
import dev.spanline.sandbox.stack.Topics;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A bad record that just fits Kafka's default limit, and whose dead letter therefore does not. */
class OversizedDeadLetterIT {
  private static final int SIZE = 1_047_700;
  private static final String PRODUCER_LIMIT = "producer.override.max.request.size";

  private final Environment environment = TestEnvironment.get();
  private final Topics topics = environment.topics();
  private final Resources resources = new Resources();
  private final String name = TestEnvironment.uniqueName("oversized");
  private final String dead = name + "-dead";

  @AfterEach
  void close() {
    resources.close();
  }

  @ParameterizedTest
  @CsvSource({
    "spanner-sink, task, max.request.size",
    "spanner-sink, converter, max.message.bytes",
    "bigquery-sink, task, max.message.bytes",
    "bigquery-sink, converter, max.request.size"
  })
  void theTaskStopsBeforeTheCommitAndGoesOnOnceTheLimitIsRaised(
      String sample, String refuser, String limit) {
    Map<String, String> settings = settings(sample);
    String roomy = settings.get(PRODUCER_LIMIT);
    settings.remove("producer.override.compression.type");
    if (limit.equals("max.request.size")) {
      settings.remove(PRODUCER_LIMIT);
    }
    String bad = bad(refuser, randomText());
    topics.sendText(name, List.of(bad));
    Connector sink = resources.add(environment.connect().create(name, settings));

    assertThat(sink.awaitFailure()).contains(limit);
    sink.stop();
    assertThat(topics.countCommittedBy(name)).isZero();
    assertThat(topics.read(dead)).isEmpty();

    topics.limitMessages(dead, Integer.parseInt(roomy));
    settings.put(PRODUCER_LIMIT, roomy);
    sink.reconfigure(settings);
    sink.resume();
    sink.await("the commit", () -> topics.isDrainedBy(name, name));
    assertThat(new String(topics.read(dead).get(0).value(), UTF_8).equals(bad)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"spanner-sink", "bigquery-sink"})
  void theSamplesLeaveRoomForConnectsHeaders(String sample) {
    topics.sendText(name, List.of(bad("task", "Ordinary text. ".repeat(SIZE / 15 + 1))));
    Map<String, String> settings = settings(sample);
    Connector sink = resources.add(environment.connect().create(name, settings));

    sink.await("the commit", () -> topics.isDrainedBy(name, name));
    assertThat(topics.read(dead)).hasSize(1);
  }

  private Map<String, String> settings(String sample) {
    Map<String, String> settings = new HashMap<>(SampleConfig.read(sample + ".json").config());
    settings.keySet().removeIf(key -> key.matches("topics.*|\\w+\\.converter.*"));
    settings.putAll(
        sample.equals("spanner-sink")
            ? resources.add(environment.spanner().createDatabase()).settings()
            : environment.bigQuery().settings(environment.bigQuery().createDataset()));
    settings.putAll(
        Map.of(
            "tasks.max", "1",
            "topics", name,
            "errors.deadletterqueue.topic.name", dead,
            "value.converter", "org.apache.kafka.connect.json.JsonConverter",
            "value.converter.schemas.enable", "false"));
    return settings;
  }

  /** JSON that ends early, for the converter; for the tasks, a change of an unknown format. */
  private static String bad(String refuser, String filler) {
    String start =
        "{\"op\":\"c\",\"source\":{\"spanline_format\":99,\"connector\":\"spanner\",\"table\":\"t\"},\"after\":{\"text\":\"";
    String end = refuser.equals("task") ? "\"}}" : "   ";
    return start + filler.substring(0, SIZE - start.length() - end.length()) + end;
  }

  private static String randomText() {
    byte[] bytes = new byte[SIZE];
    new Random(1).nextBytes(bytes);
    return Base64.getEncoder().encodeToString(bytes);
  }
}
