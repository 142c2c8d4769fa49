package dev.spanline.bigquery.row;

import com.google.protobuf.UnsafeByteOperations;
import dev.spanline.bigquery.config.Loss;
import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.bigquery.schema.FieldCatalog;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.bigquery.schema.Shape;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.sink.BadRecordException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An upsert or a delete for BigQuery's change data capture, ordered by the change's position. */
final class CurrentStateFormat implements RowFormat {
  private static final Set<String> UPSERTS =
      Set.of(Envelope.OP_CREATE, Envelope.OP_UPDATE, Envelope.OP_READ);

  private final Destination destination;
  private final RowColumns columns;
  private final Dialect dialect;
  private final List<String> key;
  private final List<String> keyFields;
  private final Predicate<String> ignored;
  private final Losses losses;
  private final int keyField;

  CurrentStateFormat(
      Destination destination,
      RowColumns columns,
      Dialect dialect,
      List<String> keyFields,
      Predicate<String> ignored,
      Losses losses) {
    this.destination = destination;
    this.columns = columns;
    this.dialect = dialect;
    this.key = destination.spec().keyColumns();
    this.keyFields = keyFields;
    this.ignored = ignored;
    this.losses = losses;
    this.keyField = columns.add(MetadataColumns.KEY, BigQueryType.STRING, Metadata.Mode.ALWAYS_SET);
  }

  @Override
  public @Nullable EncodedRow encode(Change change, RowBuffer out) {
    boolean delete = change.isDelete();
    if (!delete && (!UPSERTS.contains(change.op()) || change.image() == null)) {
      throw new BadRecordException(
          "It is no insert, update or delete of one row, so current state cannot follow it.",
          "If it is a truncation, empty " + destination.spec().id() + " by hand.");
    }
    Object keyHolder = change.keyHolder();

    if (keyHolder == null || (key.isEmpty() && !dialect.allowsEmptyKey())) {
      throw new BadRecordException(
          "It has no key with named columns, which current state needs.",
          "Give the table a primary key and check key.converter, or use write.mode=changelog.");
    }
    if (!delete && !dialect.replacesRow(change, neededButAbsent(change))) {
      return null;
    }
    Shape shape = columns.write(out, change, column -> delete && !key.contains(column));
    String keyText = KeyText.of(keyHolder, keyFields);
    if (keyText.indexOf('?') >= 0 && hasLoneSurrogate(keyHolder)) {
      losses.note(Loss.LONE_SURROGATES, MetadataColumns.KEY);
    }
    out.string(keyField, keyText);
    out.string(FieldCatalog.CHANGE_TYPE, delete ? "DELETE" : "UPSERT");
    out.string(FieldCatalog.CHANGE_SEQUENCE_NUMBER, change.position());
    return new EncodedRow(
        destination, shape, UnsafeByteOperations.unsafeWrap(out.finish()), 0, lacksKeyPart(change));
  }

  private List<String> neededButAbsent(Change change) {
    return change.absent().isEmpty()
        ? List.of()
        : change.absent().stream().map(String::valueOf).filter(ignored.negate()).toList();
  }

  private boolean hasLoneSurrogate(Object keyHolder) {
    return keyFields.stream()
        .map(field -> Fields.get(keyHolder, field))
        .anyMatch(part -> part != null && RowBuffer.hasLoneSurrogate(JsonText.of(part)));
  }

  private boolean lacksKeyPart(Change change) {
    for (String field : keyFields) {
      if (Fields.get(change.image(), field) == null) {
        return true;
      }
    }
    return false;
  }
}
