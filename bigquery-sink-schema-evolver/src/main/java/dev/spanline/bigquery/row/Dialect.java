package dev.spanline.bigquery.row;

import dev.spanline.bigquery.config.Origin;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.sink.SinkRecord;

/** One producer's way of filling Debezium's envelope. */
interface Dialect {
  Origin origin(SinkRecord record, Object source);

  /** Empty if the record does not tell. */
  List<String> keyFields(SinkRecord record);

  /** The name that a field of the row has as a column of the source table. */
  default String columnName(Field field) {
    return field.name();
  }

  Change read(SinkRecord record, Object source);

  /** Whether a record without key columns comes from a table that holds one row at most. */
  boolean allowsEmptyKey();

  /** The columns that describe a change in a changelog. */
  List<Metadata> changelogColumns();

  /**
   * Whether an insert or update may replace the current row. If not, a later change makes up for
   * it; where none would, this throws.
   */
  boolean replacesRow(Change change, List<String> absent);
}
