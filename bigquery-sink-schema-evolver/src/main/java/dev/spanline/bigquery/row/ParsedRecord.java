package dev.spanline.bigquery.row;

import dev.spanline.common.change.Envelope;
import java.util.List;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record, whatever its format. A plain record is an insert without a source or a position.
 *
 * @param image the row after the change, or before a delete
 * @param absent the columns whose values the image does not carry
 * @param position orders the changes of one key; a valid {@code _CHANGE_SEQUENCE_NUMBER}
 * @param keyHolder a struct or map that has the key columns
 */
record ParsedRecord(
    SinkRecord record,
    String op,
    @Nullable Object image,
    List<String> absent,
    @Nullable Object source,
    String position,
    @Nullable Object keyHolder) {

  static ParsedRecord plain(SinkRecord record) {
    return new ParsedRecord(record, Envelope.OP_CREATE, record.value(), List.of(), null, "", null);
  }

  boolean isDelete() {
    return op.equals(Envelope.OP_DELETE);
  }
}
