package dev.spanline.sink.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.spanner.Value;
import com.google.common.base.Joiner;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.convert.SourceType;
import dev.spanline.sink.convert.ValueConverter;
import dev.spanline.sink.event.ChangeEvent.Image;
import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.mapping.NameMapping;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowChange.Operation;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Builds the changes that one event makes to the rows of its target. */
record RowBuilder(
    SinkRecord record,
    ChangeEvent event,
    Route route,
    NameMapping mapping,
    ValueConverter converter) {

  List<RowChange> build() {
    if (event.type() == ChangeType.DELETE) {
      return List.of(change(Operation.DELETE, keyed(convert(event.row(), true)), event.row()));
    }
    boolean partial = event.unchanged().stream().anyMatch(name -> column(name) != null);
    @Nullable Value[] values = keyed(convert(event.row(), false));
    RowChange write = change(partial ? Operation.PARTIAL : Operation.UPSERT, values, event.row());
    Image before = event.before();
    if (before == null) {
      return List.of(write);
    }
    @Nullable Value[] oldKey = convert(before, true);
    if (!fillUnchanged(oldKey, values)) {
      return List.of(write);
    }
    if (partial) {
      throw new BadRecordException(
          "It changes the key of a row of %s, and lacks the values of %s for the new row."
              .formatted(table(), event.unchanged()),
          "Have the source send whole rows.");
    }
    return List.of(change(Operation.DELETE, oldKey, before), write);
  }

  /** Completes the old key from the new one, and says whether the two differ. */
  private boolean fillUnchanged(@Nullable Value[] oldKey, @Nullable Value[] values) {
    boolean differs = false;
    for (Column column : table().key()) {
      Value old = oldKey[column.index()];
      if (old == null) {
        oldKey[column.index()] = values[column.index()];
      } else {
        differs |= !old.equals(values[column.index()]);
      }
    }
    return differs;
  }

  private @Nullable Value[] convert(Image image, boolean keyOnly) {
    @Nullable Value[] values = new Value[table().columns().size()];
    for (Cell cell : image.cells()) {
      Route.Slot slot = route.slot(cell.column());
      Column column = slot.column();
      if (column == null || (keyOnly && !slot.key())) {
        continue;
      }
      if (values[column.index()] != null) {
        throw new BadRecordException(
            "Two of its columns go to %s.%s.".formatted(table(), column.name()),
            "Rename or drop " + cell.column() + " by a mapping.");
      }
      values[column.index()] = converter.convert(cell.raw(), slot.typeOf(cell), table(), column);
    }
    return values;
  }

  /** Adds the columns that only the target has, and makes sure that the key is whole. */
  private @Nullable Value[] keyed(@Nullable Value[] values) {
    String shardColumn = route.mapping().shardColumn();
    if (shardColumn != null) {
      put(values, shardColumn, mapping.shardId(event.stream(), event.table()));
    }
    String syntheticKey = route.mapping().syntheticKey();
    if (syntheticKey != null) {
      put(values, syntheticKey, syntheticId());
    }
    for (Column column : table().key()) {
      if (values[column.index()] == null) {
        throw new BadRecordException(
            "It has no value for %s.%s, which is part of the key."
                .formatted(table(), column.name()),
            "Map a source column to it. If it is not in the source's key, have the source send"
                + " whole rows (in PostgreSQL, REPLICA IDENTITY FULL).");
      }
    }
    return values;
  }

  private void put(@Nullable Value[] values, String name, String text) {
    Column column = table().column(name);
    if (column == null) {
      throw new BadRecordException(
          "The target has no column %s.%s, which the session file fills.".formatted(table(), name),
          "Add it, or use the session file that this schema was made from.");
    }
    values[column.index()] = converter.convert(text, SourceType.PLAIN, table(), column);
  }

  private String syntheticId() {
    if (event.type() != ChangeType.INSERT) {
      throw new BadRecordException(
          "It updates or deletes a row of %s, whose synthetic key cannot say which."
              .formatted(table()),
          "Give the table a primary key at the source, and key the target by it.");
    }
    // These ids are stored as keys: a replay must find the same ones in every later release.
    String uuid = event.row().position().eventId();
    if (!uuid.isEmpty()) {
      return uuid;
    }
    SourcePosition at = event.row().position();
    List<Object> identity =
        event.uniquePosition()
            ? List.of(event.stream(), at.log(), at.offset(), at.sequence())
            : List.of(
                record.originalTopic(),
                record.originalKafkaPartition(),
                record.originalKafkaOffset());
    return UUID.nameUUIDFromBytes(Joiner.on('/').join(identity).getBytes(UTF_8)).toString();
  }

  private @Nullable Column column(String sourceColumn) {
    return route.slot(sourceColumn).column();
  }

  private RowChange change(Operation operation, @Nullable Value[] values, Image image) {
    return new RowChange(table(), operation, values, image.position());
  }

  private Table table() {
    return route.table();
  }
}
