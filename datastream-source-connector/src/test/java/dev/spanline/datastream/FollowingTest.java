package dev.spanline.datastream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import dev.spanline.sandbox.storage.StoredObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.connect.source.SourceRecord;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FollowingTest extends OnStandIn {
  @Test
  void readsOldAndLateFilesOnceAcrossPagesRestartsAndTaskCounts() {
    storage.limitPages(7);
    IntStream.range(0, 40).forEach(id -> put("t/2026/05/" + id + ".jsonl", id));
    start(3);
    catchUp();
    assertThat(metric("files-total")).allMatch(files -> files > 0);

    put("t/2019/01/late + odd%20é.jsonl", 40);
    catchUp();
    stop();
    put("a/2018/01/while-stopped.jsonl", 41);
    put("t/2026/05/99.jsonl", 42);
    start(2);
    catchUp();

    assertThat(values()).containsExactlyInAnyOrderElementsOf(events(0, 43));
    assertThat(published).extracting(SourceRecord::key).contains("[\"\",\"t\",40]");
    assertThat(metric("lag-ms")).containsOnly(0L);
  }

  @Test
  void aFileThatKafkaHasInPartIsReadAgain() {
    put("big.jsonl", lines(events(0, 20_000)));
    start(1);
    pollUntil(() -> !published.isEmpty());
    assertThat(published).hasSizeLessThan(20_000);
    assertThat(metric("files-waiting")).containsExactly(1L);

    start(1);
    catchUp();
    assertThat(Set.copyOf(values())).isEqualTo(Set.copyOf(events(0, 20_000)));
  }

  @Test
  void readsOnlyTheFoldersFilesOfEvents() throws IOException {
    storage.put(BUCKET, "bank2/other.jsonl", lines(events(1, 2)));
    Files.createDirectories(storage.bucket(BUCKET).resolve("bank/marker"));
    for (String name :
        List.of(
            "a.schema", "a_schema.json", "a.SCHEMA.json", "a.avsc", "t_$folder$", "notes/README")) {
      put(name, "{\"type\":\"record\"}".getBytes(UTF_8));
    }
    put("empty.jsonl", new byte[0]);
    put("my_schema/a.json", 0);
    settings.put("datastream.exclude.list", "notes/.*");
    start(1);
    catchUp();

    assertThat(values()).containsExactly(event(0));
  }

  @Test
  void startsAtTheGivenCreationTime() {
    Instant start = put("before.jsonl", 0).created().plusMillis(1);
    Awaitility.await().until(() -> Instant.now().isAfter(start));
    put("after.jsonl", 1);
    settings.put("datastream.start.timestamp", start.toString());
    start(1);
    catchUp();

    assertThat(values()).containsExactly(event(1));

    // A start that was too late leaves a gap, which an earlier one fills in every slot.
    Instant later = put("after.jsonl", 2).created().plusMillis(1);
    settings.put("datastream.start.timestamp", later.toString());
    Awaitility.await().until(() -> Instant.now().isAfter(later));
    IntStream.range(10, 300).forEach(id -> put(id + ".jsonl", id));
    start(1);
    catchUp();
    settings.remove("datastream.start.timestamp");
    start(1);
    catchUp();
    assertThat(values()).contains(event(0), event(2));
  }

  @Test
  void aDownloadThatDoesNotMatchItsChecksumStopsTheTask() throws IOException {
    Path file = put("a.jsonl", 1).file();
    FileTime time = Files.getLastModifiedTime(file);
    Files.setLastModifiedTime(Files.writeString(file, event(2)), time);
    start(1);

    assertThatThrownBy(this::catchUp).hasMessageContaining("a.jsonl was damaged on its way");
    assertThat(published).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"a.jsonl, 0", "a.jsonl.gz, 1", "encoded.jsonl, 1", "both.jsonl, 2"})
  void resumesBrokenDownloadsAndWaitsOutOutages(String name, int layers) throws IOException {
    byte[] content = lines(events(0, 5_000));
    for (int layer = 0; layer < layers; layer++) {
      int half = content.length / 2;
      content =
          Bytes.concat(
              gzip(Arrays.copyOf(content, half)),
              gzip(Arrays.copyOfRange(content, half, content.length)));
    }
    put(name, content);
    storage.cutNextDownload(content.length / 3);
    storage.cutNextDownload(0);
    Iterator<Integer> statuses = List.of(503, 0, 429, 0, 500, 408).iterator();
    storage.failWith(
        request ->
            Optional.of(statuses.hasNext() ? statuses.next() : 0).filter(status -> status > 0));
    settings.put("datastream.list.interval.ms", "600000");
    start(1);
    pollUntil(() -> metric("files-total").sum() == 1);

    assertThat(values()).isEqualTo(events(0, 5_000));
    assertThat(metric("retries-total").sum()).isGreaterThanOrEqualTo(5);
  }

  @Test
  void aBadLineStopsTheTaskUntilThereIsAnErrorsTopic() {
    put("a.jsonl", lines(List.of(event(0), "{\"name\": secret}", event(1))));
    start(1);
    assertThatThrownBy(this::catchUp)
        .hasMessageContainingAll("gs://events/bank/a.jsonl:2: Bad JSON", "datastream.errors.topic")
        .hasMessageNotContaining("secret");

    settings.put("datastream.errors.topic", "unreadable");
    start(1);
    catchUp();
    assertThat(published)
        .extracting(SourceRecord::topic)
        .containsExactly("events", "unreadable", "events");
    assertThat(values().get(1))
        .startsWith(
            "{\"format\":1,\"object\":\"gs://events/bank/a.jsonl\",\"problem\":\"gs://events/bank/a.jsonl:2: ");
    assertThat(metric("unreadable-total")).containsExactly(1L);
  }

  @Test
  void reportsCutFilesAndOversizedEvents() throws IOException {
    byte[] zipped = gzip(lines(events(0, 1)));
    put("cut.jsonl.gz", Arrays.copyOf(zipped, zipped.length - 20));
    put("second-member.jsonl.gz", Bytes.concat(zipped, new byte[] {0x1f, 0}));
    put(
        "large.jsonl",
        lines(List.of(event(1).replace("}", ",\"v\":\"" + "é".repeat(600) + "\"}"), event(2))));
    put("endless.jsonl.gz", gzip(lines(List.of(event(3), "x".repeat(18 << 20), event(4)))));
    settings.put("producer.override.max.request.size", "1000");
    settings.put("datastream.errors.topic", "unreadable");
    start(1);
    catchUp();

    assertThat(values()).contains(event(2), event(3), event(4));
    assertThat(String.join("\n", values()))
        .contains(
            "cut.jsonl.gz: The file cannot be read to its end",
            "second-member.jsonl.gz: The file cannot",
            "large.jsonl:1: The event makes a record of",
            "endless.jsonl.gz:2: The line has over");
  }

  @Test
  void aFileThatGoesBeforeItIsReadIsReportedAndOneThatIsReplacedIsReadAnew() {
    StoredObject doomed = put("gone.jsonl", 0);
    put("replaced.jsonl", 1);
    AtomicBoolean first = new AtomicBoolean(true);
    storage.failWith(
        request -> {
          if (request.contains("alt=media") && first.getAndSet(false)) {
            assertThat(doomed.file().toFile().delete()).isTrue();
            put("replaced.jsonl", 2);
          }
          return Optional.empty();
        });
    settings.put("datastream.read.concurrency", "1");
    settings.put("datastream.errors.topic", "unreadable");
    start(1);
    catchUp();
    catchUp();

    assertThat(values())
        .satisfiesExactly(
            value -> assertThat(value).contains("bank/gone.jsonl: The file is gone"),
            value -> assertThat(value).isEqualTo(event(2)));
  }

  @Test
  void aDenialStopsTheTaskAndNamesTheRole() {
    put("a.jsonl", 0);
    storage.failWith(request -> Optional.of(403).filter(status -> request.contains("a.jsonl")));
    start(1);

    assertThatThrownBy(this::catchUp)
        .hasMessageContainingAll(
            "Cannot read gs://events/bank/a.jsonl", "roles/storage.objectViewer");
    assertThat(problems().get("datastream.path")).contains("roles/storage.objectViewer");
  }

  @ParameterizedTest
  @CsvSource({
    "datastream.path, /etc, gs://bucket/prefix",
    "datastream.path, file:///etc, gs://bucket/prefix",
    "datastream.path, gs://events/bank/*, no wildcard",
    "datastream.path, gs://missing, There is no bucket missing",
    "datastream.subscription, projects/p/topics/t, a subscription's id",
    "datastream.subscripton, s, Did you mean datastream.subscription",
    "datastream.errors.topic, events, another topic",
    "datastream.start.timestamp, yesterday, RFC 3339",
    "errors.tolerance, all, they are lost"
  })
  void validationNamesTheKey(String key, String value, String message) {
    assertThat(problems()).isEmpty();
    settings.put(key, value);

    assertThat(problems()).containsOnlyKeys(key);
    assertThat(problems().get(key)).contains(message);
  }

  private static byte[] gzip(byte[] content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(content);
    }
    return bytes.toByteArray();
  }
}
