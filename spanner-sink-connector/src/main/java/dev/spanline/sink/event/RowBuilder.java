package dev.spanline.sink.event;

import com.google.cloud.spanner.Value;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.convert.SourceType;
import dev.spanline.sink.convert.ValueConverter;
import dev.spanline.sink.event.ChangeEvent.Image;
import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.mapping.NameMapping;
import dev.spanline.sink.order.Role;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowChange.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Builds the changes that one event makes to the rows of its target. */
record RowBuilder(
    SinkRecord record,
    ChangeEvent event,
    Route route,
    NameMapping mapping,
    ValueConverter converter,
    SyntheticKeys syntheticKeys) {

  List<RowChange> build() {
    boolean delete = event.type() == ChangeType.DELETE;
    boolean partial = event.unchanged().stream().anyMatch(name -> column(name) != null);
    @Nullable Value[] values = convert(event.row(), delete);
    Role role = completeKey(values);
    RowChange own =
        new RowChange(
            table(),
            delete ? Operation.DELETE : partial ? Operation.PARTIAL : Operation.UPSERT,
            values,
            event.row().position(),
            role);
    List<RowChange> changes = new ArrayList<>(1);
    Image before = event.before();
    @Nullable Value[] oldKey = before == null ? null : convert(before, true);
    if (before != null && oldKey != null && fillUnchanged(oldKey, values)) {
      if (partial) {
        throw new BadRecordException(
            "It changes the key of a row of %s, and lacks the values of %s for the new row."
                .formatted(table(), event.unchanged()),
            "Have the source send whole rows.");
      }
      deleteFormerKey(before, oldKey, changes);
      changes.add(new RowChange(table(), Operation.DELETE, oldKey, before.position()));
    }
    if (!partial) {
      deleteFormerKey(event.row(), values, changes);
    }
    changes.add(own);
    return changes;
  }

  /** Release 0.1.0 misread a few values. Where one is part of the key, its row would be doubled. */
  private void deleteFormerKey(Image image, @Nullable Value[] values, List<RowChange> changes) {
    if (image.position().emission() == null) {
      return;
    }
    @Nullable Value[] former = null;
    for (Cell cell : image.cells()) {
      Route.Slot slot = route.slot(cell.column());
      Column column = slot.column();
      Object misread = slot.key() ? slot.typeOf(cell).formerReading(cell.raw()) : null;
      if (misread != null && column != null) {
        former = former == null ? values.clone() : former;
        try {
          former[column.index()] = converter.convert(misread, SourceType.PLAIN, table(), column);
        } catch (BadRecordException e) {
          // That release refused it too, so there is no such row.
          return;
        }
      }
    }
    if (former != null && !Arrays.equals(former, values)) {
      changes.add(
          new RowChange(
              table(), Operation.DELETE, former, image.position().asDelete(), Role.FORMER_KEY));
    }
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
  private Role completeKey(@Nullable Value[] values) {
    String shardColumn = route.mapping().shardColumn();
    if (shardColumn != null) {
      put(values, filledBySession(shardColumn), mapping.shardId(event.stream(), event.table()));
    }
    Column idColumn = idColumn(values);
    if (idColumn != null) {
      put(values, idColumn, syntheticId());
    }
    for (Column column : table().key()) {
      if (values[column.index()] == null) {
        throw new BadRecordException(
            "It has no value for %s.%s, which is part of the key."
                .formatted(table(), column.name()),
            "Map a source column to it. If it is not in the source's key, have the source send"
                + " whole rows (in PostgreSQL, REPLICA IDENTITY FULL). A table without a key needs a"
                + " target whose key is one STRING column of its own.");
      }
    }
    return idColumn == null || event.row().position().emission() == null
        ? Role.ORDINARY
        : new Role.Keyless(
            idColumn.name(),
            converter.convert(SyntheticKeys.markerOf(event), SourceType.PLAIN, table(), idColumn),
            event.replacesTable());
  }

  /** The column for a made-up key: the session file's, or a key that the source has nothing for. */
  private @Nullable Column idColumn(@Nullable Value[] values) {
    String named = route.mapping().syntheticKey();
    if (named != null) {
      return filledBySession(named);
    }
    Column key = table().key().size() == 1 ? table().key().get(0) : null;
    boolean unfilled =
        key != null
            && values[key.index()] == null
            && (key.type() == SpannerType.STRING || key.type() == SpannerType.UUID);
    return unfilled && event.definition().get().isKeyless() ? key : null;
  }

  private void put(@Nullable Value[] values, Column column, String text) {
    values[column.index()] = converter.convert(text, SourceType.PLAIN, table(), column);
  }

  private Column filledBySession(String name) {
    Column column = table().column(name);
    if (column == null) {
      throw new BadRecordException(
          "The target has no column %s.%s, which the session file fills.".formatted(table(), name),
          "Add it, or use the session file that this schema was made from.");
    }
    return column;
  }

  private String syntheticId() {
    SourcePosition at = event.row().position();
    boolean incremental =
        at.emission() != null && at.snapshot() && !at.kind().rules().hasPlaceInLog(at);
    if (event.type() != ChangeType.INSERT || incremental) {
      throw new BadRecordException(
          "It %s a row of %s, whose synthetic key cannot say which."
              .formatted(incremental ? "reads again" : "updates or deletes", table()),
          "Give the table a primary key at the source, and key the target by it. Or have Debezium"
              + " replace all its rows by a blocking snapshot.");
    }
    return syntheticKeys.idOf(record, event, route.mapping().syntheticKey() != null);
  }

  private @Nullable Column column(String sourceColumn) {
    return route.slot(sourceColumn).column();
  }

  private Table table() {
    return route.table();
  }
}
