package dev.spanline.datastream.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import com.google.common.primitives.Ints;
import dev.spanline.common.config.GcpSettings;
import dev.spanline.common.config.Keys;
import dev.spanline.common.config.TextRules;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef.Range;

/** The connector's settings. */
public final class FilesConfig extends AbstractConfig {
  public static final Keys KEYS = new Keys(GcpSettings.KEYS);
  private static final String TOPIC_NAME = "[\\w.-]{1,249}";

  public static final String PATH =
      KEYS.add("datastream.path", STRING, NO_DEFAULT_VALUE, BucketPath.RULE, HIGH)
          .doc("The folder that the stream writes to, as gs://bucket/prefix.");
  public static final String TOPIC =
      KEYS.add(
              "topic",
              STRING,
              NO_DEFAULT_VALUE,
              TextRules.matching(TOPIC_NAME, "a topic's name"),
              HIGH)
          .doc("The topic for the events.");
  public static final String SUBSCRIPTION =
      KEYS.add(
              "datastream.subscription",
              STRING,
              "",
              TextRules.matching(
                  "|(projects/[^/\\s]+/subscriptions/)?[A-Za-z][\\w.~+%-]{2,254}",
                  "a subscription's id, or projects/PROJECT/subscriptions/ID"),
              HIGH)
          .doc(
              "A Pub/Sub subscription to the bucket's notifications, for this connector alone. Without one, files are found only by listing.");
  public static final String LIST_INTERVAL =
      KEYS.add(
              "datastream.list.interval.ms",
              LONG,
              -1L,
              Range.between(-1, Duration.ofDays(7).toMillis()),
              MEDIUM)
          .doc(
              "The pause between listings of the folder. -1 is 30 seconds, or 10 minutes with a subscription.");
  public static final String START =
      KEYS.add("datastream.start.timestamp", STRING, "", TextRules.TIMESTAMP, MEDIUM)
          .doc(
              "Files that were created before this time are not read. By default, all are. After a change, the connector reads from the new time.");
  public static final String EXCLUDE =
      KEYS.add("datastream.exclude.list", LIST, "", TextRules.PATTERNS, LOW)
          .doc(
              "Regular expressions for the names, below the folder, of objects that are not to be read. Schema files and folder markers never are. Removing an entry does not bring back the files that it skipped.");
  public static final String ERRORS_TOPIC =
      KEYS.add(
              "datastream.errors.topic",
              STRING,
              "",
              TextRules.matching("|" + TOPIC_NAME, "a topic's name"),
              MEDIUM)
          .doc(
              "A topic that gets a record for each place that cannot be published, so that the task goes on. By default it stops.");
  public static final String MAX_EVENT_BYTES =
      KEYS.add("datastream.max.event.bytes", INT, -1, Range.atLeast(-1), LOW)
          .doc(
              "The largest record that Kafka takes. -1 is producer.override.max.request.size, or else 1 MiB.");
  public static final String CONCURRENCY =
      KEYS.add("datastream.read.concurrency", INT, 4, Range.between(1, 64), LOW)
          .doc("How many files a task reads at once.");
  public static final String SETTLE =
      KEYS.add(
              "datastream.settle.ms",
              LONG,
              Duration.ofMinutes(15).toMillis(),
              Range.between(0, Duration.ofDays(7).toMillis()),
              LOW)
          .doc("How long after its creation time an object may first show in a listing.");
  public static final String STORAGE_EMULATOR =
      KEYS.add("storage.emulator.host", STRING, "", TextRules.HOST_AND_PORT, LOW)
          .doc(
              "The host:port of a stand-in for Cloud Storage, reached in plaintext with no credentials.");
  public static final String PUBSUB_EMULATOR =
      KEYS.add("pubsub.emulator.host", STRING, "", TextRules.HOST_AND_PORT, LOW)
          .doc("The host:port of a Pub/Sub emulator, reached in plaintext with no credentials.");

  private static final String REQUEST_SIZE = "producer.override.max.request.size";
  private static final int KAFKAS_REQUEST_SIZE = 1 << 20;

  /** Folder markers, also Hadoop's, and the Avro schemas that can accompany JSON files. */
  private static final Pattern NO_EVENTS =
      Pattern.compile("(?is)|.*/|.*_\\$folder\\$|.*\\.avsc|(.*[./_])?schema(\\.json)?(\\.gz)?");

  private final BucketPath path;
  private final List<Pattern> excluded;

  public FilesConfig(Map<String, String> settings) {
    super(KEYS.definition(), settings, false);
    path = BucketPath.parse(getString(PATH));
    excluded = TextRules.entries(this, EXCLUDE).stream().map(Pattern::compile).toList();
  }

  public BucketPath path() {
    return path;
  }

  /** Whether an object of the bucket is one of the stream's files of events. */
  public boolean wants(String object) {
    if (!object.startsWith(path.prefix())) {
      return false;
    }
    String name = object.substring(path.prefix().length());
    return !NO_EVENTS.matcher(name).matches()
        && excluded.stream().noneMatch(pattern -> pattern.matcher(name).matches());
  }

  public GcpSettings gcp() {
    return new GcpSettings(this);
  }

  /** The text of a key; empty if it is not set. */
  public String text(String key) {
    return TextRules.optional(this, key);
  }

  /** The full name. */
  public Optional<String> subscription() {
    return Optional.of(text(SUBSCRIPTION))
        .filter(name -> !name.isEmpty())
        .map(
            name ->
                name.contains("/")
                    ? name
                    : "projects/" + gcp().projectId() + "/subscriptions/" + name);
  }

  public Duration listInterval() {
    if (getLong(LIST_INTERVAL) >= 0) {
      return Duration.ofMillis(getLong(LIST_INTERVAL));
    }
    return subscription().isPresent() ? Duration.ofMinutes(10) : Duration.ofSeconds(30);
  }

  /** The earliest creation time to read, in milliseconds since 1970. */
  public long start() {
    return text(START).isEmpty() ? 0 : Instant.parse(text(START)).toEpochMilli();
  }

  public int maxEventBytes() {
    if (getInt(MAX_EVENT_BYTES) >= 0) {
      return getInt(MAX_EVENT_BYTES);
    }
    Integer producers = Ints.tryParse(String.valueOf(originals().get(REQUEST_SIZE)).strip());
    return producers == null ? KAFKAS_REQUEST_SIZE : producers;
  }
}
