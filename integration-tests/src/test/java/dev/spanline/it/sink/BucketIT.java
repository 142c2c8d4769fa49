package dev.spanline.it.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.spanline.datastream.file.EventFiles;
import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.demo.SampleConfig;
import dev.spanline.sandbox.process.Resources;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.Environment;
import dev.spanline.sandbox.stack.WorkerOptions;
import dev.spanline.sandbox.storage.PubSubEmulator;
import dev.spanline.sandbox.storage.StoredObject;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Datastream source in a real worker, on the files that Datastream really wrote. */
class BucketIT {
  private static final String BUCKET = "recordings";

  private final Environment environment = TestEnvironment.get();
  private final Resources resources = new Resources();
  private final Random random = new Random(17);
  private PubSubEmulator pubSub;

  /** One connector's folder and topic, and the files that are still to come. */
  private record Feed(String name, boolean notified, Deque<Path> files) {}

  @BeforeEach
  void startEmulator() {
    assumeTrue(PubSubEmulator.isInstalled(), "gcloud's Pub/Sub emulator is not installed");
    pubSub = resources.add(new PubSubEmulator());
    environment.storage().bucket(BUCKET);
  }

  @AfterEach
  void stop() {
    resources.close();
  }

  @Test
  void publishesTheRecordsOfLoadInBothModesThroughAKill() throws IOException {
    List<Path> files =
        RecordedCase.all().stream().flatMap(recorded -> recorded.files().stream()).toList();
    String loaded = Sink.newTopic(1);
    Sink.load(loaded, files);
    List<Feed> feeds = List.of(feed(files, false), feed(files, true));

    ConnectCluster cluster = deliver(feeds, WorkerOptions.ONE_WORKER.withExactlyOnce(), 1);

    Set<String> expected = records(loaded);
    assertThat(expected).hasSizeGreaterThan(100);
    feeds.forEach(feed -> awaitRecords(cluster, feed, expected));
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyRecordingGivesItsRows(boolean notified) throws IOException {
    Map<RecordedCase, Feed> feeds = new LinkedHashMap<>();
    Map<RecordedCase, Sink> sinks = new HashMap<>();
    for (RecordedCase recorded : RecordedCase.all()) {
      Feed feed = feed(recorded.files(), notified);
      feeds.put(recorded, feed);
      Sink sink =
          resources.add(new Sink(environment.spanner().createDatabase(recorded.ddl()), feed.name));
      sinks.put(recorded, sink.with(recorded.settings()).withDeadLetters().start());
    }

    ConnectCluster cluster = deliver(List.copyOf(feeds.values()), WorkerOptions.ONE_WORKER, 2);

    assertThat(feeds).hasSizeGreaterThanOrEqualTo(14);
    feeds.forEach(
        (recorded, feed) -> {
          Set<String> expected = new HashSet<>();
          recorded
              .files()
              .forEach(
                  file ->
                      EventFiles.read(
                          file,
                          event -> expected.add(event.key() + event.value()),
                          Assertions::fail));
          awaitRecords(cluster, feed, expected);
          sinks.get(recorded).awaitDrained();
          recorded.assertRows(
              sinks.get(recorded).target, recorded.expected().path("tables"), "from a bucket");
        });
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"a.jsonl", "a.jsonl.gz", "a.avro"})
  void streamsAFileThatIsLargerThanTheHeap(String name) throws IOException {
    int events = 40_000;
    Feed feed = feed(List.of(), false);
    Path file =
        Files.createDirectories(environment.storage().bucket(BUCKET).resolve(feed.name))
            .resolve(name);
    resources.add(() -> Files.delete(file));
    Schema schema =
        SchemaBuilder.record("e")
            .fields()
            .requiredString("_metadata_table")
            .requiredString("text")
            .endRecord();
    GenericRecord event =
        new GenericRecordBuilder(schema)
            .set("_metadata_table", "t")
            .set("text", "x".repeat(10_000))
            .build();
    try (OutputStream out =
            name.endsWith(".gz")
                ? new GZIPOutputStream(Files.newOutputStream(file))
                : Files.newOutputStream(file);
        DataFileWriter<GenericRecord> avro = new DataFileWriter<>(new GenericDatumWriter<>())) {
      if (name.endsWith(".avro")) {
        avro.create(schema, out);
      }
      byte[] line = (event + "\n").getBytes(UTF_8);
      for (int i = 0; i < events; i++) {
        if (name.endsWith(".avro")) {
          avro.append(event);
        } else {
          out.write(line);
        }
      }
    }

    ConnectCluster cluster =
        resources.add(
            environment.startConnect(
                WorkerOptions.ONE_WORKER.withJvmOptions(
                    List.of("-Xmx160m", "-XX:+ExitOnOutOfMemoryError"))));
    try (KafkaConsumer<byte[], byte[]> consumer = environment.topics().consumer()) {
      cluster
          .create(feed.name, settings(feed, 1))
          .await(
              "every event",
              () ->
                  consumer.endOffsets(environment.topics().partitions(feed.name)).values().stream()
                          .mapToLong(end -> end)
                          .sum()
                      == events);
    }
  }

  /** Every file comes twice, under two names, in no order. */
  private Feed feed(List<Path> files, boolean notified) {
    List<Path> twice = new ArrayList<>(files);
    twice.addAll(files);
    Collections.shuffle(twice, random);
    Feed feed = new Feed(Sink.newTopic(2), notified, new ArrayDeque<>(twice));
    pubSub.subscribe(feed.name);
    return feed;
  }

  /** Files come before the start, just before each kill, while the worker is down, and after. */
  private ConnectCluster deliver(List<Feed> feeds, WorkerOptions options, int kills) {
    ConnectCluster cluster = resources.add(environment.startConnect(options));
    int parts = 2 * kills + 2;
    upload(feeds, parts--);
    feeds.stream()
        .map(feed -> cluster.create(feed.name, settings(feed, 2)))
        .toList()
        .forEach(Connector::awaitRunning);
    for (int kill = 0; kill < kills; kill++) {
      upload(feeds, parts--);
      cluster.worker(0).kill();
      upload(feeds, parts--);
      cluster.worker(0).restart();
      for (Feed feed : feeds) {
        cluster.connector(feed.name).reconfigure(settings(feed, kill == 0 ? 3 : 1));
      }
    }
    feeds.forEach(feed -> cluster.connector(feed.name).awaitRunning());
    upload(feeds, parts);
    return cluster;
  }

  /** Each file goes into an older folder than the one before. */
  private void upload(List<Feed> feeds, int partsLeft) {
    for (Feed feed : feeds) {
      for (int left = feed.files.size() / partsLeft; left > 0; left--) {
        Path file = feed.files.pop();
        String name = "%s/t/%04d/%s".formatted(feed.name, feed.files.size(), file.getFileName());
        StoredObject object =
            environment
                .storage()
                .put(BUCKET, name, assertDoesNotThrow(() -> Files.readAllBytes(file)));
        for (int times = 1 + random.nextInt(2); times > 0 && feed.notified; times--) {
          pubSub.announce(feed.name, "OBJECT_FINALIZE", object);
        }
      }
    }
  }

  private Map<String, String> settings(Feed feed, int tasks) {
    Map<String, String> settings =
        new HashMap<>(SampleConfig.read("datastream-source.json").in(environment).config());
    settings.putAll(
        Map.of(
            "datastream.path",
            "gs://" + BUCKET + "/" + feed.name,
            "topic",
            feed.name,
            "tasks.max",
            "" + tasks));
    if (feed.notified) {
      settings.putAll(
          Map.of(
              "datastream.subscription",
              feed.name,
              "pubsub.emulator.host",
              pubSub.address(),
              "datastream.list.interval.ms",
              "3600000"));
    }
    return settings;
  }

  private void awaitRecords(ConnectCluster cluster, Feed feed, Set<String> expected) {
    cluster
        .connector(feed.name)
        .await("every event", () -> records(feed.name).containsAll(expected));
    assertThat(records(feed.name)).isEqualTo(expected);
  }

  private Set<String> records(String topic) {
    return environment.topics().read(topic).stream()
        .map(record -> new String(record.key(), UTF_8) + new String(record.value(), UTF_8))
        .collect(Collectors.toSet());
  }
}
