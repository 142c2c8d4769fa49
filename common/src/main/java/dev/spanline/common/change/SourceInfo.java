package dev.spanline.common.change;

import static org.apache.kafka.connect.data.Schema.BOOLEAN_SCHEMA;
import static org.apache.kafka.connect.data.Schema.INT32_SCHEMA;
import static org.apache.kafka.connect.data.Schema.INT64_SCHEMA;
import static org.apache.kafka.connect.data.Schema.OPTIONAL_BOOLEAN_SCHEMA;
import static org.apache.kafka.connect.data.Schema.OPTIONAL_INT32_SCHEMA;
import static org.apache.kafka.connect.data.Schema.OPTIONAL_INT64_SCHEMA;
import static org.apache.kafka.connect.data.Schema.OPTIONAL_STRING_SCHEMA;
import static org.apache.kafka.connect.data.Schema.STRING_SCHEMA;

import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/**
 * The {@code source} block of a change record. Fields before {@link #SPANLINE_FORMAT} have the
 * names that Debezium's Spanner connector gives them. Facts about a transaction are null in
 * snapshot rows.
 */
public final class SourceInfo {
  public static final String CONNECTOR_NAME = "spanner";
  public static final int CURRENT_FORMAT = 1;

  /**
   * Format 1, except that some field is not named as its column is; see {@link
   * TableSchemas#columnName}. A reader that knows only format 1 would fill the wrong column.
   */
  public static final int ADJUSTED_NAMES_FORMAT = 2;

  private static final SchemaBuilder FIELDS = SchemaBuilder.struct().name("dev.spanline.Source");

  public static final String VERSION = field("version", STRING_SCHEMA);

  /** Always {@link #CONNECTOR_NAME}. */
  public static final String CONNECTOR = field("connector", STRING_SCHEMA);

  /** The topic prefix. */
  public static final String NAME = field("name", STRING_SCHEMA);

  /** The commit timestamp, cut to milliseconds. */
  public static final String TS_MS = field("ts_ms", INT64_SCHEMA);

  /** "true" or "false". */
  public static final String SNAPSHOT = field("snapshot", OPTIONAL_STRING_SCHEMA);

  public static final String DB = field("db", STRING_SCHEMA);

  /** The record sequence, as Spanner spells it. */
  public static final String SEQUENCE = field("sequence", OPTIONAL_STRING_SCHEMA);

  public static final String PROJECT_ID = field("project_id", STRING_SCHEMA);
  public static final String INSTANCE_ID = field("instance_id", STRING_SCHEMA);
  public static final String DATABASE_ID = field("database_id", STRING_SCHEMA);
  public static final String CHANGE_STREAM_NAME = field("change_stream_name", STRING_SCHEMA);

  /** {@code t}, or {@code s.t} in a named schema. */
  public static final String TABLE = field("table", STRING_SCHEMA);

  public static final String SERVER_TRANSACTION_ID =
      field("server_transaction_id", OPTIONAL_STRING_SCHEMA);
  public static final String LOW_WATERMARK = field("low_watermark", OPTIONAL_INT64_SCHEMA);
  public static final String READ_AT_TIMESTAMP = field("read_at_timestamp", OPTIONAL_INT64_SCHEMA);
  public static final String NUMBER_RECORDS_IN_TRANSACTION =
      field("number_records_in_transaction", OPTIONAL_INT64_SCHEMA);
  public static final String TRANSACTION_TAG = field("transaction_tag", OPTIONAL_STRING_SCHEMA);
  public static final String SYSTEM_TRANSACTION =
      field("system_transaction", OPTIONAL_BOOLEAN_SCHEMA);
  public static final String VALUE_CAPTURE_TYPE =
      field("value_capture_type", OPTIONAL_STRING_SCHEMA);
  public static final String PARTITION_TOKEN = field("partition_token", OPTIONAL_STRING_SCHEMA);
  public static final String MOD_NUMBER = field("mod_number", OPTIONAL_INT32_SCHEMA);
  public static final String IS_LAST_RECORD_IN_TRANSACTION_IN_PARTITION =
      field("is_last_record_in_transaction_in_partition", OPTIONAL_BOOLEAN_SCHEMA);
  public static final String NUMBER_OF_PARTITIONS_IN_TRANSACTION =
      field("number_of_partitions_in_transaction", OPTIONAL_INT64_SCHEMA);

  /** The version of the record's format; its presence marks a record as Spanline's. */
  public static final String SPANLINE_FORMAT = field("spanline_format", INT32_SCHEMA);

  /** In full precision; for a snapshot row, the timestamp of the read. */
  public static final String COMMIT_TIMESTAMP =
      field("commit_timestamp", ColumnType.timestamp().build());

  /** The text of a {@link Position}. */
  public static final String POSITION = field("position", STRING_SCHEMA);

  /** Whether a row deletion policy made the change. */
  public static final String TTL_DELETE = field("ttl_delete", BOOLEAN_SCHEMA);

  /** Set when unchanged columns had to be read at this later time than the commit. */
  public static final String COMPLETED_AT =
      field("completed_at", ColumnType.timestamp().optional().build());

  /** Whether unchanged columns could not be read because the row has since been deleted. */
  public static final String ROW_GONE = field("row_gone", BOOLEAN_SCHEMA);

  public static final Schema SCHEMA = FIELDS.build();

  private SourceInfo() {}

  /** Adds a field after those declared above it, and returns its name. */
  private static String field(String name, Schema schema) {
    FIELDS.field(name, schema);
    return name;
  }
}
