package dev.spanline.bigquery.row;

import static java.util.Objects.requireNonNull;

import dev.spanline.bigquery.config.Loss;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.bigquery.schema.Shape;
import dev.spanline.common.cdc.Fields;
import dev.spanline.common.cdc.UnavailableValues;
import dev.spanline.common.sink.BadRecordException;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/** An upsert of a record's value under its Kafka key, or a delete for a tombstone. */
record UpsertFormat(
    Destination destination,
    RowColumns columns,
    List<String> keyColumns,
    UnavailableValues unavailable,
    Predicate<String> ignored,
    int keyField)
    implements KeyedFormat {
  @Override
  public EncodedRow encode(ParsedRecord change, RowBuffer out) {
    Object key = requireNonNull(change.keyHolder());
    List<String> absent =
        unavailable.columnsIn(change.image()).stream().filter(ignored.negate()).toList();
    if (!absent.isEmpty()) {
      throw new BadRecordException(
          "It has Debezium's placeholder in " + absent + ", which an upsert would store.",
          "Give the table REPLICA IDENTITY FULL, or use Debezium's reselect post processor.");
    }
    Shape shape = columns.write(out, change, column -> false);
    String keyText = KeyText.ofKafkaKey(key);
    if (keyText.indexOf('?') >= 0 && RowBuffer.hasLoneSurrogate(JsonText.of(key))) {
      columns.losses().note(Loss.LONE_SURROGATES, MetadataColumns.KEY);
    }
    return finish(change, out, shape, keyText, lacksKeyPart(change, key));
  }

  private boolean lacksKeyPart(ParsedRecord change, Object key) {
    Fields value = Objects.requireNonNullElse(Fields.of(change.image()), Fields.NONE);
    return keyColumns.stream()
        .anyMatch(
            name ->
                value.has(name)
                    ? value.get(name) == null
                    : Fields.of(key) != null && Fields.get(key, name) == null);
  }
}
