package dev.spanline.source.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;
import static org.apache.kafka.common.config.ConfigDef.Range.atLeast;
import static org.apache.kafka.common.config.ConfigDef.Range.between;

import dev.spanline.common.config.FilterCheck;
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
  public static final String CHANGE_STREAM = "spanner.change.stream";
  public static final String TOPIC_PREFIX = "topic.prefix";
  public static final String START = "start.timestamp";
  public static final String END = "end.timestamp";
  public static final String ROW_MODE = "row.mode";
  public static final String TOMBSTONES = "tombstones.on.delete";
  public static final String TABLE_INCLUDE = "table.include.list";
  public static final String TABLE_EXCLUDE = "table.exclude.list";
  public static final String COLUMN_INCLUDE = "column.include.list";
  public static final String COLUMN_EXCLUDE = "column.exclude.list";
  public static final String FIELD_NAMES = "field.name.adjustment.mode";
  public static final String SNAPSHOT_MODE = "snapshot.mode";
  public static final String REQUEST_TABLES = "snapshot.request.tables";
  public static final String REQUEST_ID = "snapshot.request.id";
  public static final String SNAPSHOT_PARALLELISM = "snapshot.parallelism";
  public static final String DATA_BOOST = "snapshot.data.boost";
  public static final String HEARTBEAT_INTERVAL = "heartbeat.interval.ms";
  public static final String STALL_TIMEOUT = "query.stall.timeout.ms";
  public static final String PROGRESS_INTERVAL = "progress.interval.ms";
  public static final String BUFFER_BYTES = "buffer.max.bytes";
  public static final String RECORD_BYTES = "record.max.bytes";
  public static final String OFFSET_BYTES = "offset.max.bytes";

  public SourceConfig(Map<String, String> settings) {
    super(definition(), settings, false);
  }

  public static ConfigDef definition() {
    ConfigDef definition = SpannerSettings.define(new ConfigDef());
    defineStream(definition);
    defineFilters(definition);
    defineSnapshot(definition);
    defineTuning(definition);
    return definition;
  }

  private static void defineStream(ConfigDef definition) {
    definition
        .define(
            CHANGE_STREAM,
            ConfigDef.Type.STRING,
            NO_DEFAULT_VALUE,
            Rules.STREAM_NAME,
            HIGH,
            "The change stream to read, in any letter case.")
        .define(
            TOPIC_PREFIX,
            ConfigDef.Type.STRING,
            NO_DEFAULT_VALUE,
            Rules.TOPIC_PREFIX,
            HIGH,
            "Topics are named <prefix>.<table>, or <prefix>.<schema>.<table>, with _ for each character that Kafka does not allow.")
        .define(
            FIELD_NAMES,
            ConfigDef.Type.STRING,
            "none",
            CaseInsensitiveValidString.in("none", "avro"),
            LOW,
            "avro gives a column whose name Avro does not allow a field with _ for each such character. Spanline's sinks still write it under its own name.")
        .define(
            START,
            ConfigDef.Type.STRING,
            "",
            Rules.TIMESTAMP,
            MEDIUM,
            "The first commit time to publish, if the connector has no offsets yet. By default, the time of its first start.")
        .define(
            END,
            ConfigDef.Type.STRING,
            "",
            Rules.TIMESTAMP,
            LOW,
            "The last commit time to publish. By default there is none.")
        .define(
            ROW_MODE,
            ConfigDef.Type.STRING,
            "complete",
            ValidString.in("complete", "as_captured"),
            MEDIUM,
            "complete reads the columns that an update left alone from the table, at the commit timestamp. as_captured lists them in the record's unchanged field.")
        .define(
            TOMBSTONES,
            ConfigDef.Type.BOOLEAN,
            true,
            MEDIUM,
            "Whether each delete is followed by a record with a null value, so that compaction can drop the key.");
  }

  private static void defineFilters(ConfigDef definition) {
    FilterCheck.define(definition)
        .define(
            TABLE_INCLUDE,
            ConfigDef.Type.LIST,
            "",
            Rules.PATTERNS,
            MEDIUM,
            "Regular expressions for the tables to publish, as table or schema.table. By default, all that the stream watches.")
        .define(
            TABLE_EXCLUDE,
            ConfigDef.Type.LIST,
            "",
            Rules.PATTERNS,
            MEDIUM,
            "Regular expressions for tables to leave out.")
        .define(
            COLUMN_INCLUDE,
            ConfigDef.Type.LIST,
            "",
            Rules.PATTERNS,
            LOW,
            "Regular expressions for the columns to publish, as table.column or schema.table.column. Key columns are always published.")
        .define(
            COLUMN_EXCLUDE,
            ConfigDef.Type.LIST,
            "",
            Rules.PATTERNS,
            LOW,
            "Regular expressions for columns to leave out, as in column.include.list. A plain column name means that column in every table.");
  }

  private static void defineSnapshot(ConfigDef definition) {
    definition
        .define(
            SNAPSHOT_MODE,
            ConfigDef.Type.STRING,
            "never",
            ValidString.in("never", "initial"),
            HIGH,
            "initial publishes the existing rows before any change, if the connector has no offsets yet.")
        .define(
            REQUEST_TABLES,
            ConfigDef.Type.LIST,
            "",
            Rules.PATTERNS,
            MEDIUM,
            "Regular expressions for tables to snapshot once, without losing the stream's position. Any change to this list asks anew.")
        .define(
            REQUEST_ID,
            ConfigDef.Type.STRING,
            "",
            LOW,
            "Any text; change it to snapshot the same tables again.")
        .define(
            SNAPSHOT_PARALLELISM,
            ConfigDef.Type.INT,
            4,
            between(1, 64),
            LOW,
            "How many key ranges each task reads at once.")
        .define(
            DATA_BOOST,
            ConfigDef.Type.BOOLEAN,
            false,
            LOW,
            "Whether snapshots read through Data Boost. Its rows come in no order, so an interrupted key range is published again from its start.");
  }

  private static void defineTuning(ConfigDef definition) {
    definition
        .define(
            HEARTBEAT_INTERVAL,
            ConfigDef.Type.LONG,
            2000,
            between(100, 300_000),
            LOW,
            "How often Spanner reports on an idle partition. The service accepts 1000 or more.")
        .define(
            STALL_TIMEOUT,
            ConfigDef.Type.LONG,
            60_000,
            atLeast(200),
            LOW,
            "How long a stream query may send nothing, not even a heartbeat, before it is made again.")
        .define(
            PROGRESS_INTERVAL,
            ConfigDef.Type.LONG,
            5000,
            between(10, 3_600_000),
            LOW,
            "How often each task publishes a progress record.")
        .define(
            BUFFER_BYTES,
            ConfigDef.Type.LONG,
            16 << 20,
            atLeast(1 << 20),
            LOW,
            "How much each task reads ahead of Kafka, over all its partitions, in bytes as Spanner sends them.")
        .define(
            RECORD_BYTES,
            ConfigDef.Type.LONG,
            64 << 20,
            atLeast(2 << 20),
            LOW,
            "The largest record of the change stream, which can hold many rows. A larger one stops the task before it exhausts the worker's heap.")
        .define(
            OFFSET_BYTES,
            ConfigDef.Type.INT,
            1_000_000,
            atLeast(1000),
            LOW,
            "The largest offset that a task may ask the worker to store. Raise it only together with the record size limits of the offsets topic and its producer.");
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
    return "__spanline-progress." + topicPrefix();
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
