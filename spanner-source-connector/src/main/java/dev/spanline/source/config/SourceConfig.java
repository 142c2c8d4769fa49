package dev.spanline.source.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;
import static org.apache.kafka.common.config.ConfigDef.Range.atLeast;
import static org.apache.kafka.common.config.ConfigDef.Range.between;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import dev.spanline.common.change.ProgressTopic;
import dev.spanline.common.config.FilterCheck;
import dev.spanline.common.config.Keys;
import dev.spanline.common.config.TextRules;
import dev.spanline.common.spanner.SpannerSettings;
import dev.spanline.source.time.Nanos;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.CaseInsensitiveValidString;
import org.apache.kafka.common.config.ConfigDef.ValidString;

/** The source's settings. */
public final class SourceConfig extends AbstractConfig {
  public static final Keys KEYS = new Keys(SpannerSettings.KEYS, FilterCheck.KEYS);

  public static final String CHANGE_STREAM =
      KEYS.add("spanner.change.stream", STRING, NO_DEFAULT_VALUE, Rules.STREAM_NAME, HIGH)
          .doc("The change stream to read, in any letter case.");
  public static final String TOPIC_PREFIX =
      KEYS.add("topic.prefix", STRING, NO_DEFAULT_VALUE, Rules.TOPIC_PREFIX, HIGH)
          .doc(
              "Topics are named <prefix>.<table>, or <prefix>.<schema>.<table>, with _ for each character that Kafka does not allow.");
  public static final String FIELD_NAMES =
      KEYS.add(
              "field.name.adjustment.mode",
              STRING,
              "none",
              CaseInsensitiveValidString.in("none", "avro"),
              LOW)
          .doc(
              "avro gives a column whose name Avro does not allow a field with _ for each such character. Spanline's sinks still write it under its own name.");
  public static final String START =
      KEYS.add("start.timestamp", STRING, "", TextRules.TIMESTAMP, MEDIUM)
          .doc(
              "The first commit time to publish, if the connector has no offsets yet. By default, the time of its first start.");
  public static final String END =
      KEYS.add("end.timestamp", STRING, "", TextRules.TIMESTAMP, LOW)
          .doc("The last commit time to publish. By default there is none.");
  private static final String ROW_MODE =
      KEYS.add("row.mode", STRING, "complete", ValidString.in("complete", "as_captured"), MEDIUM)
          .doc(
              "complete reads the columns that an update left alone from the table, at the commit timestamp. as_captured lists them in the record's unchanged field.");
  private static final String TOMBSTONES =
      KEYS.add("tombstones.on.delete", BOOLEAN, true, MEDIUM)
          .doc(
              "Whether each delete is followed by a record with a null value, so that compaction can drop the key.");
  public static final String TABLE_INCLUDE =
      KEYS.add("table.include.list", LIST, "", TextRules.PATTERNS, MEDIUM)
          .doc(
              "Regular expressions for the tables to publish, as table or schema.table. By default, all that the stream watches.");
  public static final String TABLE_EXCLUDE =
      KEYS.add("table.exclude.list", LIST, "", TextRules.PATTERNS, MEDIUM)
          .doc("Regular expressions for tables to leave out.");
  public static final String COLUMN_INCLUDE =
      KEYS.add("column.include.list", LIST, "", TextRules.PATTERNS, LOW)
          .doc(
              "Regular expressions for the columns to publish, as table.column or schema.table.column. Key columns are always published.");
  public static final String COLUMN_EXCLUDE =
      KEYS.add("column.exclude.list", LIST, "", TextRules.PATTERNS, LOW)
          .doc(
              "Regular expressions for columns to leave out, as in column.include.list. A plain column name means that column in every table.");
  public static final String COLUMN_MASK =
      KEYS.add("column.mask.list", LIST, "", TextRules.PATTERNS, LOW)
          .doc(
              "Columns, as in column.exclude.list, whose values are published as the empty value of their type. Key columns cannot be masked.");
  public static final String COLUMN_HASH =
      KEYS.add("column.hash.list", LIST, "", TextRules.PATTERNS, LOW)
          .doc(
              "Columns, as in column.exclude.list, whose values are published as their HMAC-SHA256, in hex.");
  public static final String HASH_SECRET =
      KEYS.add("column.hash.secret", ConfigDef.Type.PASSWORD, "", LOW)
          .doc(
              "The key of those hashes, of at least 16 characters. Equal values have equal hashes for as long as it stays.");
  private static final String SNAPSHOT_MODE =
      KEYS.add("snapshot.mode", STRING, "never", ValidString.in("never", "initial"), HIGH)
          .doc(
              "initial publishes the existing rows before any change, if the connector has no offsets yet.");
  public static final String REQUEST_TABLES =
      KEYS.add("snapshot.request.tables", LIST, "", TextRules.PATTERNS, MEDIUM)
          .doc(
              "Regular expressions for tables to snapshot once, without losing the stream's position. Any change to this list requests a new snapshot.");
  private static final String REQUEST_ID =
      KEYS.add("snapshot.request.id", STRING, "", LOW)
          .doc("Any text; change it to snapshot the same tables again.");
  private static final String SNAPSHOT_PARALLELISM =
      KEYS.add("snapshot.parallelism", INT, 4, between(1, 64), LOW)
          .doc("How many key ranges each task reads at once.");
  public static final String DATA_BOOST =
      KEYS.add("snapshot.data.boost", BOOLEAN, false, LOW)
          .doc(
              "Whether snapshots read through Data Boost. Its rows come in no order, so an interrupted key range is published again from its start.");
  public static final String HEARTBEAT_INTERVAL =
      KEYS.add("heartbeat.interval.ms", LONG, 2000, between(100, 300_000), LOW)
          .doc("How often Spanner reports on an idle partition. The service accepts 1000 or more.");
  public static final String STALL_TIMEOUT =
      KEYS.add("query.stall.timeout.ms", LONG, 60_000, atLeast(200), LOW)
          .doc(
              "How long a stream query may send nothing, not even a heartbeat, before it is retried.");
  private static final String PROGRESS_INTERVAL =
      KEYS.add("progress.interval.ms", LONG, 5000, between(10, 3_600_000), LOW)
          .doc("How often each task publishes a progress record.");
  private static final String BUFFER_BYTES =
      KEYS.add("buffer.max.bytes", LONG, 16 << 20, atLeast(1 << 20), LOW)
          .doc(
              "How much each task reads ahead of Kafka, over all its partitions, in bytes as Spanner sends them.");
  public static final String RECORD_BYTES =
      KEYS.add("record.max.bytes", LONG, 64 << 20, atLeast(2 << 20), LOW)
          .doc(
              "The largest record of the change stream, which can hold many rows. A larger one stops the task before it exhausts the worker's heap.");
  public static final String OFFSET_BYTES =
      KEYS.add("offset.max.bytes", INT, 1_000_000, atLeast(1000), LOW)
          .doc(
              "The largest offset that a task may ask the worker to store. Raise it only together with the record size limits of the offsets topic and its producer.");

  public SourceConfig(Map<String, String> settings) {
    super(KEYS.definition(), settings, false);
  }

  public SpannerSettings spanner() {
    return new SpannerSettings(this);
  }

  public String changeStream() {
    return getString(CHANGE_STREAM);
  }

  public String topicPrefix() {
    return getString(TOPIC_PREFIX);
  }

  public String progressTopic() {
    return ProgressTopic.of(topicPrefix());
  }

  public OptionalLong start() {
    return time(START);
  }

  public long end() {
    return time(END).orElse(Nanos.NEVER);
  }

  public boolean completesRows() {
    return getString(ROW_MODE).equals("complete");
  }

  public boolean tombstones() {
    return getBoolean(TOMBSTONES);
  }

  public NameFilter tables() {
    return NameFilter.of(list(TABLE_INCLUDE), list(TABLE_EXCLUDE));
  }

  public ColumnFilter columns() {
    return new ColumnFilter(list(COLUMN_INCLUDE), list(COLUMN_EXCLUDE));
  }

  public Concealment concealment() {
    return new Concealment(
        list(COLUMN_MASK), list(COLUMN_HASH), TextRules.optional(this, HASH_SECRET));
  }

  public TopicNames topics() {
    return new TopicNames(topicPrefix(), transforms().routeTopics());
  }

  public FieldNames fieldNames() {
    return FieldNames.valueOf(getString(FIELD_NAMES).toUpperCase(Locale.ROOT));
  }

  public Transforms transforms() {
    return new Transforms(givenSettings());
  }

  public boolean snapshotsInitially() {
    return getString(SNAPSHOT_MODE).equals("initial");
  }

  public List<String> requestedTables() {
    return list(REQUEST_TABLES);
  }

  /** Tells one snapshot request from another in the offsets; empty if there is none. */
  public String snapshotRequest() {
    return requestedTables().isEmpty()
        ? ""
        : TextRules.optional(this, REQUEST_ID) + ":" + String.join(",", requestedTables());
  }

  public int snapshotParallelism() {
    return getInt(SNAPSHOT_PARALLELISM);
  }

  public boolean dataBoost() {
    return getBoolean(DATA_BOOST);
  }

  public Duration heartbeatInterval() {
    return Duration.ofMillis(getLong(HEARTBEAT_INTERVAL));
  }

  public Duration stallTimeout() {
    return Duration.ofMillis(getLong(STALL_TIMEOUT));
  }

  public Duration progressInterval() {
    return Duration.ofMillis(getLong(PROGRESS_INTERVAL));
  }

  public long bufferBytes() {
    return getLong(BUFFER_BYTES);
  }

  public long recordBytes() {
    return getLong(RECORD_BYTES);
  }

  public int offsetBytes() {
    return getInt(OFFSET_BYTES);
  }

  /** The entries of a list key. */
  public List<String> list(String key) {
    return TextRules.entries(this, key);
  }

  /** Every setting that has a value, Connect's own included. */
  Map<String, String> givenSettings() {
    Map<String, String> given = new HashMap<>();
    originals().forEach((key, value) -> given.put(key, Objects.toString(value, "").strip()));
    return given;
  }

  private OptionalLong time(String key) {
    String text = TextRules.optional(this, key);
    return text.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Nanos.parse(text));
  }
}
