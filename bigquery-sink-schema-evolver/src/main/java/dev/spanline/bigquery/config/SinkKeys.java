package dev.spanline.bigquery.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;
import static org.apache.kafka.common.config.ConfigDef.Range.atLeast;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import dev.spanline.common.cdc.UnavailableValues;
import dev.spanline.common.config.FilterCheck;
import dev.spanline.common.config.GcpSettings;
import dev.spanline.common.config.Keys;
import dev.spanline.common.config.TextRules;
import dev.spanline.common.watermark.WatermarkSettings;
import org.apache.kafka.common.config.ConfigDef.CaseInsensitiveValidString;
import org.apache.kafka.common.config.ConfigDef.ValidString;

/** The sink's keys, with their defaults and descriptions. */
public final class SinkKeys {
  public static final Keys KEYS =
      new Keys(GcpSettings.KEYS, FilterCheck.KEYS, UnavailableValues.KEYS, WatermarkSettings.KEYS);

  public static final String DATASET =
      KEYS.add("bigquery.dataset", STRING, NO_DEFAULT_VALUE, NameTemplate.DATASET, HIGH)
          .doc("The dataset, which must exist. It may use the placeholders of a table template.");
  public static final String WRITE_MODE =
      KEYS.add("write.mode", STRING, "changelog", ValidString.in(WriteMode.SETTINGS), HIGH)
          .doc("What change records become: a row each, a table equal to the source's, or both.");
  public static final String MODE_OVERRIDES =
      KEYS.add(
              "write.mode.overrides",
              LIST,
              "",
              Assignment.listOf(
                  "override", "mode", CaseInsensitiveValidString.in(WriteMode.SETTINGS)),
              MEDIUM)
          .doc(
              "Entries of the form regex=mode. The first whose regex matches a source table's whole name, or its topic's, in any letter case, replaces write.mode for it.");
  public static final String UPSERT_TOPICS =
      KEYS.add("upsert.topics", LIST, "", TextRules.PATTERNS, HIGH)
          .doc(
              "Regular expressions for the topics whose table keeps the last value of each Kafka key. A tombstone deletes the row.");
  public static final String CHANGELOG_TEMPLATE =
      KEYS.add("changelog.table.template", STRING, "{table}_changelog", NameTemplate.TABLE, MEDIUM)
          .doc("The name of a changelog table. Placeholders: {table}, {database}, {topic}.");
  public static final String CURRENT_TEMPLATE =
      KEYS.add("current.table.template", STRING, "{table}", NameTemplate.TABLE, MEDIUM)
          .doc("The name of a current-state table. Placeholders: {table}, {database}, {topic}.");
  public static final String TOPIC_TEMPLATE =
      KEYS.add("topic.table.template", STRING, "{topic}", NameTemplate.TABLE, MEDIUM)
          .doc("The name of the table for a topic that holds no change records.");
  public static final String DATASET_ROUTES =
      KEYS.add(
              "dataset.routes",
              LIST,
              "",
              Assignment.listOf("route", "dataset", NameTemplate.DATASET),
              LOW)
          .doc(
              "Entries of the form regex=dataset. The first whose regex matches a whole topic name replaces bigquery.dataset for that topic.");
  public static final String TABLES_SHARED =
      KEYS.add("tables.shared", BOOLEAN, false, LOW)
          .doc("Whether several sources, such as the shards of a database, may feed one table.");
  public static final String TABLES_CREATE =
      KEYS.add("tables.create", BOOLEAN, true, MEDIUM)
          .doc("Whether to create missing tables. If not, the task stops and gives the DDL.");
  public static final String SCHEMA_EVOLUTION =
      KEYS.add("schema.evolution", BOOLEAN, true, MEDIUM)
          .doc(
              "Whether to add columns and relax REQUIRED ones. If not, the task stops and gives the DDL.");
  public static final String UNKNOWN_FIELDS =
      KEYS.add(
              "unknown.fields",
              STRING,
              "add",
              CaseInsensitiveValidString.in("add", "ignore", "fail"),
              MEDIUM)
          .doc(
              "What becomes of a field that its table lacks: it gets a column, is left out, or makes the record a bad one. With the last two, no table is changed.");
  public static final String TIME_UNITS =
      KEYS.add(
              "time.units",
              LIST,
              "",
              Assignment.listOf(
                  "entry",
                  "unit",
                  CaseInsensitiveValidString.in("days", "seconds", "millis", "micros", "nanos")),
              LOW)
          .doc(
              "Entries of the form column=unit or table.column=unit, which let a plain number fill an existing date or time column. Units: days, seconds, millis, micros, nanos.");
  public static final String KEY_COLUMN =
      KEYS.add("kafka.key.column", STRING, "", LOW).doc("A column for the record's Kafka key.");
  public static final String HEADERS_COLUMN =
      KEYS.add("kafka.headers.column", STRING, "", LOW)
          .doc("A column for the record's headers, as a repeated record of key and value.");
  public static final String OLD_VALUES =
      KEYS.add("changelog.old.values", BOOLEAN, false, LOW)
          .doc("Whether a changelog has the row before each change, in _metadata_before.");
  public static final String CURRENT_COMMIT_TIME =
      KEYS.add("current.commit.timestamp", BOOLEAN, false, LOW)
          .doc("Whether a current-state table has the time of each row's last change.");
  public static final String MAX_STALENESS =
      KEYS.add("current.max.staleness.minutes", INT, -1, atLeast(-1), MEDIUM)
          .doc("The max_staleness option of current-state tables; -1 leaves it alone.");
  public static final String PARTITION_TYPE =
      KEYS.add(
              "partition.type",
              STRING,
              "DAY",
              ValidString.in("HOUR", "DAY", "MONTH", "YEAR", "NONE"),
              LOW)
          .doc("The partitions of new changelog and topic tables.");
  public static final String PARTITION_EXPIRATION =
      KEYS.add("partition.expiration.days", INT, 0, atLeast(0), LOW)
          .doc(
              "After how many days BigQuery deletes a partition of a new table; 0 leaves it to the dataset.");
  public static final String PARTITION_COLUMNS =
      KEYS.add("partition.columns", LIST, "", LOW)
          .doc(
              "Entries of the form column or table.column. The first that is a date or timestamp in a new table partitions it, in place of commit time or ingestion time.");
  public static final String CLUSTER_COLUMNS =
      KEYS.add("cluster.columns", LIST, "", LOW)
          .doc(
              "Entries of the form column or table.column, which cluster a new table ahead of its key.");
  public static final String IGNORED_COLUMNS =
      KEYS.add("ignored.columns", LIST, "", MEDIUM)
          .doc(
              "Entries of the form column or table.column, in any letter case: top-level data or metadata columns that are not written.");
  public static final String JSON_COLUMN_TYPE =
      KEYS.add("json.column.type", STRING, "JSON", ValidString.in("JSON", "STRING"), LOW)
          .doc("The column type for JSON values. STRING keeps their text exactly.");
  public static final String REFUSED_LOSSES =
      KEYS.add("refused.losses", LIST, "", Loss.SETTINGS, LOW)
          .doc("The losses that make a record a bad one; the others are only counted.");
  public static final String DELIVERY =
      KEYS.add(
              "delivery",
              STRING,
              "at_least_once",
              ValidString.in("at_least_once", "exactly_once"),
              HIGH)
          .doc("Whether a changelog or topic table may get a record twice after a failure.");

  public static final String QUERY_BYTES =
      KEYS.add("query.max.bytes.billed", LONG, 0L, atLeast(0), MEDIUM)
          .doc(
              "The most bytes that one query of exactly-once delivery may bill; a larger one stops the task and costs nothing. 0 leaves it to the project's default.");

  public static final String JOB_PROJECT =
      KEYS.add("bigquery.job.project", STRING, "", LOW)
          .doc(
              "The project that runs and pays for queries, and whose API quota is used, if it is not gcp.project.id.");

  public static final String WATERMARK_DATASET =
      KEYS.add(
              "watermark.dataset",
              STRING,
              "",
              TextRules.matching("\\w*", "a dataset's name, without placeholders"),
              LOW)
          .doc("The dataset of _spanline_watermarks, if it is not bigquery.dataset.");

  public static final String VIEW_TEMPLATE =
      KEYS.add("view.name.template", STRING, "{table}", NameTemplate.DATASET, LOW)
          .doc(
              "With watermark.sources, what comes before _consistent and _as_of in the names of a changelog's view and table function.");

  public static final String BUFFER_BYTES =
      KEYS.add("buffer.max.bytes", LONG, 64L << 20, atLeast(1024), MEDIUM)
          .doc("The memory, per task, for records that BigQuery has not yet acknowledged.");
  static final String OLD_BUFFER_BYTES =
      KEYS.add("buffer.bytes", LONG, 64L << 20, atLeast(1024), LOW)
          .doc("The older name of buffer.max.bytes, which counts if that is not set.");
  public static final String APPEND_TIMEOUT =
      KEYS.add("append.timeout.ms", LONG, 60_000L, atLeast(100), LOW)
          .doc("How long to wait for the answer to an append before retrying it.");
  public static final String RETRY_TIMEOUT =
      KEYS.add("retry.timeout.ms", LONG, 86_400_000L, atLeast(0), LOW)
          .doc("How long a table may make no progress before the task stops.");
  public static final String ENDPOINT =
      KEYS.add("bigquery.endpoint", STRING, "", LOW)
          .doc(
              "A regional or private endpoint of the REST API, such as bigquery.europe-west3.rep.googleapis.com.");
  public static final String STORAGE_ENDPOINT =
      KEYS.add("bigquery.storage.endpoint", STRING, "", LOW)
          .doc("A regional or private endpoint of the Storage Write API.");
  public static final String EMULATOR_REST =
      KEYS.add("bigquery.emulator.rest", STRING, "", TextRules.HOST_AND_PORT, LOW)
          .doc(
              "The host:port of an emulator's REST API, reached in plaintext with no credentials.");
  public static final String EMULATOR_GRPC =
      KEYS.add("bigquery.emulator.grpc", STRING, "", TextRules.HOST_AND_PORT, LOW)
          .doc("The host:port of an emulator's Storage Write API.");

  private SinkKeys() {}
}
