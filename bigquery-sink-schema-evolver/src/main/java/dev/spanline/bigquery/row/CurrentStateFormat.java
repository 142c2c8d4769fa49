package dev.spanline.bigquery.row;

import dev.spanline.bigquery.config.Loss;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.bigquery.schema.Shape;
import dev.spanline.common.cdc.EnvelopeReader;
import dev.spanline.common.cdc.EnvelopeReader.Producer;
import dev.spanline.common.cdc.Fields;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.sink.BadRecordException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An upsert or a delete for BigQuery's change data capture, ordered by the change's position. */
record CurrentStateFormat(
    Destination destination,
    RowColumns columns,
    Producer producer,
    List<String> key,
    List<String> keyFields,
    Predicate<String> ignored,
    int keyField)
    implements KeyedFormat {
  private static final Set<String> UPSERTS =
      Set.of(Envelope.OP_CREATE, Envelope.OP_UPDATE, Envelope.OP_READ);

  @Override
  public @Nullable EncodedRow encode(ParsedRecord change, RowBuffer out) {
    if (change.op().equals(Envelope.OP_MESSAGE)) {
      return null;
    }
    boolean delete = change.isDelete();
    if (!delete && (!UPSERTS.contains(change.op()) || change.image() == null)) {
      throw new BadRecordException(
          "It is no insert, update or delete of one row, so current state cannot follow it.",
          "If it is a truncation, drop "
              + destination.spec().id()
              + ", which takes no DELETE. The sink recreates it; rewind to this record to refill it.");
    }
    Object keyHolder = change.keyHolder();
    // A Spanner table may have no key columns, and then holds one row at most.
    if (keyHolder == null || (key.isEmpty() && producer == Producer.DEBEZIUM)) {
      throw new BadRecordException(
          "It has no key with named columns, which current state needs.",
          "Give the table a primary key and check key.converter, or use write.mode=changelog, which write.mode.overrides can set for this table alone.");
    }
    if (!delete && !replacesRow(change)) {
      return null;
    }
    Shape shape = columns.write(out, change, column -> delete && !key.contains(column));
    String keyText = KeyText.of(keyHolder, keyFields);
    if (keyText.indexOf('?') >= 0 && hasLoneSurrogate(keyHolder)) {
      columns.losses().note(Loss.LONE_SURROGATES, MetadataColumns.KEY);
    }
    return finish(change, out, shape, keyText, lacksKeyPart(change));
  }

  /** Refuses a partial row, as an upsert would erase the rest; false if it was since deleted. */
  private boolean replacesRow(ParsedRecord change) {
    List<String> absent =
        change.absent().isEmpty()
            ? List.of()
            : change.absent().stream().filter(ignored.negate()).toList();
    if (!absent.isEmpty()) {
      if (Objects.equals(Fields.get(change.source(), SourceInfo.ROW_GONE), true)) {
        return false;
      }
      throw new BadRecordException(
          "It does not carry the unchanged columns "
              + absent
              + ", which an upsert would overwrite.",
          switch (producer) {
            case SPANLINE ->
                "Set row.mode=complete on the source, or give the change stream the capture type NEW_ROW. If Spanner was backfilling the column, run spanline verify --repair once that has ended.";
            case DEBEZIUM ->
                "Give the table REPLICA IDENTITY FULL (in MySQL, set binlog_row_image=FULL), or use"
                    + " Debezium's reselect post processor.";
          });
    }
    if (producer == Producer.DEBEZIUM && change.op().equals(Envelope.OP_UPDATE)) {
      EnvelopeReader.refuseNullsForUnchanged(change.source());
    }
    return true;
  }

  private boolean hasLoneSurrogate(Object keyHolder) {
    return keyFields.stream()
        .map(field -> Fields.get(keyHolder, field))
        .anyMatch(part -> part != null && RowBuffer.hasLoneSurrogate(JsonText.of(part)));
  }

  private boolean lacksKeyPart(ParsedRecord change) {
    for (String field : keyFields) {
      if (Fields.get(change.image(), field) == null) {
        return true;
      }
    }
    return false;
  }
}
