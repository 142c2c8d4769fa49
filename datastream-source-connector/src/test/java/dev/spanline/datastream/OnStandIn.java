package dev.spanline.datastream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spanline.sandbox.storage.PubSubEmulator;
import dev.spanline.sandbox.storage.StorageStandIn;
import dev.spanline.sandbox.storage.StoredObject;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A bucket, and tasks that are driven as a worker drives them. */
abstract class OnStandIn {
  static final String BUCKET = "events";

  final Map<String, String> settings = new HashMap<>();
  final List<SourceRecord> published = new ArrayList<>();
  final Map<Map<String, ?>, Map<String, ?>> offsets = new HashMap<>();
  final List<DatastreamFilesTask> tasks = new ArrayList<>();
  final List<Runnable> unacknowledged = new ArrayList<>();
  boolean kafkaAnswers = true;
  StorageStandIn storage;
  volatile Duration clockBehind = Duration.ZERO;

  @BeforeEach
  void startStandIn(@TempDir Path root) {
    storage = new StorageStandIn(0, root, () -> Instant.now().minus(clockBehind));
    storage.bucket(BUCKET);
    settings.putAll(
        Map.of(
            "name",
            "files-" + UUID.randomUUID(),
            "gcp.project.id",
            PubSubEmulator.PROJECT,
            "datastream.path",
            "gs://events/bank",
            "datastream.list.interval.ms",
            "50",
            "topic",
            "events",
            "storage.emulator.host",
            storage.address()));
  }

  @AfterEach
  void stopAll() {
    stop();
    storage.close();
  }

  static String event(int id) {
    return "{\"_metadata_table\":\"t\",\"_metadata_primary_keys\":[\"id\"],\"id\":" + id + "}";
  }

  static List<String> events(int from, int until) {
    return IntStream.range(from, until).mapToObj(OnStandIn::event).toList();
  }

  static byte[] lines(List<String> lines) {
    return String.join("\n", lines).getBytes(UTF_8);
  }

  StoredObject put(String name, byte[] content) {
    return storage.put(BUCKET, "bank/" + name, content);
  }

  StoredObject put(String name, int id) {
    return put(name, lines(List.of(event(id))));
  }

  void start(int count) {
    stop();
    DatastreamFilesConnector connector = new DatastreamFilesConnector();
    connector.start(settings);
    for (Map<String, String> own : connector.taskConfigs(count)) {
      DatastreamFilesTask task = new DatastreamFilesTask();
      task.initialize(new Context(own));
      task.start(own);
      tasks.add(task);
    }
  }

  void stop() {
    tasks.forEach(DatastreamFilesTask::stop);
    tasks.clear();
    unacknowledged.clear();
  }

  void pollUntil(BooleanSupplier condition) {
    Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              for (DatastreamFilesTask task : tasks) {
                for (SourceRecord record : task.poll()) {
                  published.add(record);
                  unacknowledged.add(
                      () -> {
                        task.commitRecord(record, null);
                        offsets.put(record.sourcePartition(), record.sourceOffset());
                      });
                }
              }
              if (kafkaAnswers) {
                unacknowledged.forEach(Runnable::run);
                unacknowledged.clear();
              }
              return condition.getAsBoolean();
            });
  }

  /** Until each task has listed the bucket as it is now, and has published what it found. */
  void catchUp() {
    long now = System.currentTimeMillis();
    pollUntil(
        () ->
            metric("listed-ms").allMatch(listed -> listed > now)
                && metric("files-waiting").sum() == 0);
  }

  List<String> values() {
    return published.stream().map(record -> (String) record.value()).toList();
  }

  /** Its value in each task. */
  LongStream metric(String attribute) {
    return IntStream.range(0, tasks.size())
        .mapToLong(
            task -> {
              try {
                return (Long)
                    ManagementFactory.getPlatformMBeanServer()
                        .getAttribute(
                            new ObjectName(
                                "dev.spanline:type=datastream-source,connector="
                                    + settings.get("name")
                                    + ",task="
                                    + task),
                            attribute);
              } catch (JMException e) {
                throw new AssertionError(e);
              }
            });
  }

  Map<String, String> problems() {
    return new DatastreamFilesConnector()
        .validate(settings).configValues().stream()
            .filter(value -> !value.errorMessages().isEmpty())
            .collect(
                Collectors.toMap(
                    ConfigValue::name, value -> String.join(" ", value.errorMessages())));
  }

  private final class Context implements SourceTaskContext, OffsetStorageReader {
    private final Map<String, String> own;

    Context(Map<String, String> own) {
      this.own = own;
    }

    @Override
    public Map<String, String> configs() {
      return own;
    }

    @Override
    public OffsetStorageReader offsetStorageReader() {
      return this;
    }

    @Override
    public <T> Map<String, Object> offset(Map<String, T> key) {
      return offsets.containsKey(key) ? Map.copyOf(offsets.get(key)) : null;
    }

    @Override
    public <T> Map<Map<String, T>, Map<String, Object>> offsets(Collection<Map<String, T>> keys) {
      Map<Map<String, T>, Map<String, Object>> found = new HashMap<>();
      keys.forEach(key -> found.put(key, offset(key)));
      return found;
    }
  }
}
