package dev.spanline.bigquery.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Range.atLeast;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import dev.spanline.common.config.FilterCheck;
import dev.spanline.common.config.GcpSettings;
import dev.spanline.common.config.TextRules;
import java.util.Arrays;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ValidList;
import org.apache.kafka.common.config.ConfigDef.ValidString;

/** The sink's keys, with their defaults and descriptions. */
public final class SinkKeys {
  public static final String DATASET = "bigquery.dataset";
  public static final String ENDPOINT = "bigquery.endpoint";
  public static final String STORAGE_ENDPOINT = "bigquery.storage.endpoint";
  public static final String EMULATOR_REST = "bigquery.emulator.rest";
  public static final String EMULATOR_GRPC = "bigquery.emulator.grpc";
  public static final String WRITE_MODE = "write.mode";
  public static final String DELIVERY = "delivery";
  public static final String CHANGELOG_TEMPLATE = "changelog.table.template";
  public static final String CURRENT_TEMPLATE = "current.table.template";
  public static final String TOPIC_TEMPLATE = "topic.table.template";
  public static final String DATASET_ROUTES = "dataset.routes";
  public static final String TABLES_SHARED = "tables.shared";
  public static final String TABLES_CREATE = "tables.create";
  public static final String SCHEMA_EVOLUTION = "schema.evolution";
  public static final String MAX_STALENESS = "current.max.staleness.minutes";
  public static final String PARTITION_TYPE = "partition.type";
  public static final String PARTITION_COLUMNS = "partition.columns";
  public static final String CLUSTER_COLUMNS = "cluster.columns";
  public static final String IGNORED_COLUMNS = "ignored.columns";
  public static final String JSON_COLUMN_TYPE = "json.column.type";
  public static final String REFUSED_LOSSES = "refused.losses";
  public static final String BUFFER_BYTES = "buffer.bytes";
  public static final String APPEND_TIMEOUT = "append.timeout.ms";
  public static final String RETRY_TIMEOUT = "retry.timeout.ms";

  private SinkKeys() {}

  public static ConfigDef definition() {
    ConfigDef keys = FilterCheck.define(GcpSettings.define(new ConfigDef()));
    defineDestinations(keys);
    defineLayout(keys);
    defineDelivery(keys);
    defineAddresses(keys);
    return keys;
  }

  private static void defineDestinations(ConfigDef keys) {
    keys.define(
            DATASET,
            STRING,
            ConfigDef.NO_DEFAULT_VALUE,
            NameTemplate.DATASET,
            HIGH,
            "The dataset, which must exist. It may use the placeholders of a table template.")
        .define(
            WRITE_MODE,
            STRING,
            "changelog",
            ValidString.in("changelog", "current_state", "both"),
            HIGH,
            "What change records become: a row each, a table equal to the source's, or both.")
        .define(
            CHANGELOG_TEMPLATE,
            STRING,
            "{table}_changelog",
            NameTemplate.TABLE,
            MEDIUM,
            "The name of a changelog table. Placeholders: {table}, {database}, {topic}.")
        .define(
            CURRENT_TEMPLATE,
            STRING,
            "{table}",
            NameTemplate.TABLE,
            MEDIUM,
            "The name of a current-state table. Placeholders: {table}, {database}, {topic}.")
        .define(
            TOPIC_TEMPLATE,
            STRING,
            "{topic}",
            NameTemplate.TABLE,
            MEDIUM,
            "The name of the table for a topic that holds no change records.")
        .define(
            DATASET_ROUTES,
            LIST,
            "",
            DatasetRoute.LIST,
            LOW,
            "Entries of the form regex=dataset. The first whose regex matches a whole topic name replaces bigquery.dataset for that topic.")
        .define(
            TABLES_SHARED,
            BOOLEAN,
            false,
            LOW,
            "Whether several sources, such as the shards of a database, may feed one table.");
  }

  private static void defineLayout(ConfigDef keys) {
    String[] losses = Arrays.stream(Loss.values()).map(Loss::setting).toArray(String[]::new);
    keys.define(
            TABLES_CREATE,
            BOOLEAN,
            true,
            MEDIUM,
            "Whether to create missing tables. If not, the task stops and gives the DDL.")
        .define(
            SCHEMA_EVOLUTION,
            BOOLEAN,
            true,
            MEDIUM,
            "Whether to add columns and relax REQUIRED ones. If not, the task stops and gives the DDL.")
        .define(
            MAX_STALENESS,
            INT,
            -1,
            atLeast(-1),
            MEDIUM,
            "The max_staleness option of current-state tables; -1 leaves it alone.")
        .define(
            PARTITION_TYPE,
            STRING,
            "DAY",
            ValidString.in("HOUR", "DAY", "MONTH", "YEAR", "NONE"),
            LOW,
            "The partitions of new changelog and topic tables.")
        .define(
            PARTITION_COLUMNS,
            LIST,
            "",
            LOW,
            "Entries of the form column or table.column. The first that is a date or timestamp in a new table partitions it, in place of commit time or ingestion time.")
        .define(
            CLUSTER_COLUMNS,
            LIST,
            "",
            LOW,
            "Entries of the form column or table.column, which cluster a new table ahead of its key.")
        .define(
            IGNORED_COLUMNS,
            LIST,
            "",
            MEDIUM,
            "Entries of the form column or table.column, in any letter case: top-level data or metadata columns that are not written.")
        .define(
            JSON_COLUMN_TYPE,
            STRING,
            "JSON",
            ValidString.in("JSON", "STRING"),
            LOW,
            "The column type for JSON values. STRING keeps their text exactly.")
        .define(
            REFUSED_LOSSES,
            LIST,
            "",
            ValidList.in(losses),
            LOW,
            "The losses that make a record a bad one; the others are only counted.");
  }

  private static void defineDelivery(ConfigDef keys) {
    keys.define(
            DELIVERY,
            STRING,
            "at_least_once",
            ValidString.in("at_least_once", "exactly_once"),
            HIGH,
            "Whether a changelog or topic table may get a record twice after a failure.")
        .define(
            BUFFER_BYTES,
            LONG,
            64L << 20,
            atLeast(1024),
            MEDIUM,
            "The memory, per task, for records that BigQuery has not yet acknowledged.")
        .define(
            APPEND_TIMEOUT,
            LONG,
            60_000L,
            atLeast(100),
            LOW,
            "How long to wait for the answer to an append before sending it again.")
        .define(
            RETRY_TIMEOUT,
            LONG,
            86_400_000L,
            atLeast(0),
            LOW,
            "How long a table may make no progress before the task stops.");
  }

  private static void defineAddresses(ConfigDef keys) {
    keys.define(
            ENDPOINT,
            STRING,
            "",
            LOW,
            "A regional or private endpoint of the REST API, such as bigquery.europe-west3.rep.googleapis.com.")
        .define(
            STORAGE_ENDPOINT,
            STRING,
            "",
            LOW,
            "A regional or private endpoint of the Storage Write API.")
        .define(
            EMULATOR_REST,
            STRING,
            "",
            TextRules.HOST_AND_PORT,
            LOW,
            "The host:port of an emulator's REST API, reached in plaintext with no credentials.")
        .define(
            EMULATOR_GRPC,
            STRING,
            "",
            TextRules.HOST_AND_PORT,
            LOW,
            "The host:port of an emulator's Storage Write API.");
  }
}
