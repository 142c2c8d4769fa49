package dev.spanline.bigquery.row;

import com.google.protobuf.UnsafeByteOperations;
import dev.spanline.bigquery.schema.FieldCatalog;
import dev.spanline.bigquery.schema.Shape;

/** A format whose rows BigQuery's change data capture applies by key. */
interface KeyedFormat extends RowFormat {
  Destination destination();

  int keyField();

  /** Ends the row with its key, whether it is an upsert or a delete, and its place in the order. */
  default EncodedRow finish(
      ParsedRecord change, RowBuffer out, Shape shape, String keyText, boolean incompleteKey) {
    out.string(keyField(), keyText);
    out.string(FieldCatalog.CHANGE_TYPE, change.isDelete() ? "DELETE" : "UPSERT");
    out.string(FieldCatalog.CHANGE_SEQUENCE_NUMBER, change.position());
    return new EncodedRow(
        destination(),
        shape,
        UnsafeByteOperations.unsafeWrap(out.finish()),
        0,
        incompleteKey,
        this,
        change);
  }
}
