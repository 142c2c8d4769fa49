package dev.spanline.common.change;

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

  public static final String VERSION = "version";

  /** Always {@link #CONNECTOR_NAME}. */
  public static final String CONNECTOR = "connector";

  /** The topic prefix. */
  public static final String NAME = "name";

  /** The commit timestamp, cut to milliseconds. */
  public static final String TS_MS = "ts_ms";

  /** "true" or "false". */
  public static final String SNAPSHOT = "snapshot";

  public static final String DB = "db";

  /** The record sequence, as Spanner spells it. */
  public static final String SEQUENCE = "sequence";

  public static final String PROJECT_ID = "project_id";
  public static final String INSTANCE_ID = "instance_id";
  public static final String DATABASE_ID = "database_id";
  public static final String CHANGE_STREAM_NAME = "change_stream_name";

  /** {@code t}, or {@code s.t} in a named schema. */
  public static final String TABLE = "table";

  public static final String SERVER_TRANSACTION_ID = "server_transaction_id";
  public static final String LOW_WATERMARK = "low_watermark";
  public static final String READ_AT_TIMESTAMP = "read_at_timestamp";
  public static final String NUMBER_RECORDS_IN_TRANSACTION = "number_records_in_transaction";
  public static final String TRANSACTION_TAG = "transaction_tag";
  public static final String SYSTEM_TRANSACTION = "system_transaction";
  public static final String VALUE_CAPTURE_TYPE = "value_capture_type";
  public static final String PARTITION_TOKEN = "partition_token";
  public static final String MOD_NUMBER = "mod_number";
  public static final String IS_LAST_RECORD_IN_TRANSACTION_IN_PARTITION =
      "is_last_record_in_transaction_in_partition";
  public static final String NUMBER_OF_PARTITIONS_IN_TRANSACTION =
      "number_of_partitions_in_transaction";

  /** The version of the record's format; its presence marks a record as Spanline's. */
  public static final String SPANLINE_FORMAT = "spanline_format";

  /** In full precision; for a snapshot row, the timestamp of the read. */
  public static final String COMMIT_TIMESTAMP = "commit_timestamp";

  /** The text of a {@link Position}. */
  public static final String POSITION = "position";

  /** Whether a row deletion policy made the change. */
  public static final String TTL_DELETE = "ttl_delete";

  /** Set when unchanged columns had to be read at this later time than the commit. */
  public static final String COMPLETED_AT = "completed_at";

  /** Whether unchanged columns could not be read because the row has since been deleted. */
  public static final String ROW_GONE = "row_gone";

  public static final Schema SCHEMA =
      SchemaBuilder.struct()
          .name("dev.spanline.Source")
          .field(VERSION, Schema.STRING_SCHEMA)
          .field(CONNECTOR, Schema.STRING_SCHEMA)
          .field(NAME, Schema.STRING_SCHEMA)
          .field(TS_MS, Schema.INT64_SCHEMA)
          .field(SNAPSHOT, Schema.OPTIONAL_STRING_SCHEMA)
          .field(DB, Schema.STRING_SCHEMA)
          .field(SEQUENCE, Schema.OPTIONAL_STRING_SCHEMA)
          .field(PROJECT_ID, Schema.STRING_SCHEMA)
          .field(INSTANCE_ID, Schema.STRING_SCHEMA)
          .field(DATABASE_ID, Schema.STRING_SCHEMA)
          .field(CHANGE_STREAM_NAME, Schema.STRING_SCHEMA)
          .field(TABLE, Schema.STRING_SCHEMA)
          .field(SERVER_TRANSACTION_ID, Schema.OPTIONAL_STRING_SCHEMA)
          .field(LOW_WATERMARK, Schema.OPTIONAL_INT64_SCHEMA)
          .field(READ_AT_TIMESTAMP, Schema.OPTIONAL_INT64_SCHEMA)
          .field(NUMBER_RECORDS_IN_TRANSACTION, Schema.OPTIONAL_INT64_SCHEMA)
          .field(TRANSACTION_TAG, Schema.OPTIONAL_STRING_SCHEMA)
          .field(SYSTEM_TRANSACTION, Schema.OPTIONAL_BOOLEAN_SCHEMA)
          .field(VALUE_CAPTURE_TYPE, Schema.OPTIONAL_STRING_SCHEMA)
          .field(PARTITION_TOKEN, Schema.OPTIONAL_STRING_SCHEMA)
          .field(MOD_NUMBER, Schema.OPTIONAL_INT32_SCHEMA)
          .field(IS_LAST_RECORD_IN_TRANSACTION_IN_PARTITION, Schema.OPTIONAL_BOOLEAN_SCHEMA)
          .field(NUMBER_OF_PARTITIONS_IN_TRANSACTION, Schema.OPTIONAL_INT64_SCHEMA)
          .field(SPANLINE_FORMAT, Schema.INT32_SCHEMA)
          .field(COMMIT_TIMESTAMP, ColumnType.timestamp().build())
          .field(POSITION, Schema.STRING_SCHEMA)
          .field(TTL_DELETE, Schema.BOOLEAN_SCHEMA)
          .field(COMPLETED_AT, ColumnType.timestamp().optional().build())
          .field(ROW_GONE, Schema.BOOLEAN_SCHEMA)
          .build();

  private SourceInfo() {}
}
