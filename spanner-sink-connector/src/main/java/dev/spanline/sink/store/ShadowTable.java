package dev.spanline.sink.store;

import com.google.cloud.spanner.Mutation;
import com.google.cloud.spanner.StructReader;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.kind.DatastreamRules;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.ShadowRow;
import dev.spanline.sink.order.ShadowRow.Patches;
import dev.spanline.sink.store.ShadowLayout.ShadowColumn;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Reads and writes the rows of one shadow table, whose {@code columns} start with the key. */
record ShadowTable(
    String name,
    SourceKind kind,
    boolean extended,
    List<String> columns,
    int firstTemplateColumn,
    int firstAddedColumn) {

  /** Unless {@code extended}, the table has the template's columns alone. */
  static ShadowTable of(String name, Table target, ShadowLayout layout, boolean extended) {
    Stream<String> fields =
        (extended ? layout.all() : layout.template()).stream().map(ShadowColumn::name);
    List<String> columns = Stream.concat(target.key().stream().map(Column::name), fields).toList();
    int keys = target.key().size();
    return new ShadowTable(
        name, layout.kind(), extended, columns, keys, keys + layout.template().size());
  }

  /** {@code storedUnpatched} says that the patches are NULL already, which saves writing them. */
  Mutation write(RowKey key, ShadowRow row, boolean storedUnpatched) {
    Mutation.WriteBuilder write = Mutation.newInsertOrUpdateBuilder(name);
    for (int place = 0; place < firstTemplateColumn; place++) {
      write.set(columns.get(place)).to(key.value(place));
    }
    SourcePosition latest = row.latest();
    int next = firstTemplateColumn;
    if (kind.rules() instanceof DatastreamRules rules) {
      write.set(columns.get(next++)).to(latest.seconds());
      if (rules.logColumn() != null) {
        write.set(columns.get(next++)).to(latest.log());
      }
      if (rules.offsetColumn() != null) {
        write.set(columns.get(next++)).to(latest.offset());
      }
    }
    if (extended) {
      SourcePosition cleared = row.cleared();
      Patches patches = row.patches();
      write.set(columns.get(next)).to(ShadowText.of(latest));
      if (cleared != null) {
        write.set(columns.get(next + 1)).to(ShadowText.of(cleared));
      }
      if (patches != null || !storedUnpatched) {
        write.set(columns.get(next + 2)).to(patches == null ? null : ShadowText.of(patches));
      }
    }
    return write.build();
  }

  ShadowRow read(StructReader row) {
    try {
      SourcePosition template = templatePosition(row);
      SourcePosition own = addedPosition(row, 0);
      SourcePosition cleared = addedPosition(row, 1);
      // When the template writes a row, it leaves Spanline's columns stale. So they count only
      // while they agree with the template's.
      if (own != null && (template == null || template.equals(own.withoutTieBreakers()))) {
        String patches = added(row, 2);
        return new ShadowRow(
            own, cleared, patches == null ? null : ShadowText.patches(kind, patches));
      }
      if (template != null) {
        return new ShadowRow(template, cleared, null);
      }
      throw unreadable();
    } catch (IllegalArgumentException | BadRecordException e) {
      throw unreadable();
    }
  }

  /** Also true of patches that {@link #read} leaves out, because the template has written since. */
  boolean holdsPatches(StructReader row) {
    return added(row, 2) != null;
  }

  private @Nullable SourcePosition templatePosition(StructReader row) {
    if (!(kind.rules() instanceof DatastreamRules rules)) {
      return null;
    }
    int next = firstTemplateColumn;
    long millis = number(row, next++) * 1000;
    String log = rules.logColumn() == null ? "" : text(row, next++);
    long offset = rules.offsetColumn() == null ? -1 : number(row, next);
    return rules.fromTemplate(millis, log, offset);
  }

  private @Nullable SourcePosition addedPosition(StructReader row, int place) {
    String text = added(row, place);
    return text == null ? null : ShadowText.position(kind, text);
  }

  private @Nullable String added(StructReader row, int place) {
    int column = firstAddedColumn + place;
    return extended && !row.isNull(column) ? row.getString(column) : null;
  }

  private static String text(StructReader row, int column) {
    return row.isNull(column) ? "" : row.getString(column);
  }

  private static long number(StructReader row, int column) {
    return row.isNull(column) ? -1 : row.getLong(column);
  }

  private ConnectException unreadable() {
    return new ConnectException(
        ("A row of shadow table %s holds a position that this release cannot read. If a newer"
                + " release wrote it, use that one; if it was edited, restore or delete the row.")
            .formatted(name));
  }
}
