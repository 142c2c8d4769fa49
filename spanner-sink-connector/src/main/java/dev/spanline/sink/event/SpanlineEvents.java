package dev.spanline.sink.event;

import com.google.common.base.Ascii;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.Position;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.change.TableSchemas;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.convert.SourceType;
import dev.spanline.sink.event.ChangeEvent.Image;
import dev.spanline.sink.mapping.SourceTable;
import dev.spanline.sink.order.SourcePosition;
import dev.spanline.sink.order.Step;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The change records of Spanline's own source. */
final class SpanlineEvents {
  private SpanlineEvents() {}

  static boolean isSpanline(Fields envelope) {
    return envelope.requiredChild(Envelope.SOURCE).has(SourceInfo.SPANLINE_FORMAT);
  }

  static ChangeEvent read(Fields event) {
    Fields source = event.requiredChild(Envelope.SOURCE);
    long format = source.requiredNumber(SourceInfo.SPANLINE_FORMAT);
    if (format != SourceInfo.CURRENT_FORMAT && format != SourceInfo.ADJUSTED_NAMES_FORMAT) {
      throw new BadRecordException(
          "It was written by a newer Spanline source.", "Upgrade this connector.");
    }
    Step step = Envelopes.step(event);
    SourcePosition position = position(source);
    Fields row = event.requiredChild(Envelopes.imageOf(step));
    Fields before = step == Step.UPDATE ? event.child(Envelope.BEFORE) : null;
    Map<String, String> names =
        format == SourceInfo.ADJUSTED_NAMES_FORMAT ? adjustedNames(row) : Map.of();
    List<String> absent =
        absent(event, step == Step.REMOVE ? Envelope.BEFORE_MISSING : Envelope.UNCHANGED, row);
    return new ChangeEvent(
        new SourceTable("", source.requiredText(SourceInfo.TABLE)),
        step,
        image(row, absent, names, position),
        step == Step.UPDATE ? columns(absent, names) : List.of(),
        before == null
            ? null
            : image(before, absent(event, Envelope.BEFORE_MISSING, before), names, position),
        false,
        source.text(SourceInfo.NAME),
        false);
  }

  private static Map<String, String> adjustedNames(Fields row) {
    Map<String, String> names = row.adjustedNames();
    if (names.isEmpty()) {
      throw new BadRecordException(
          ("Its source adjusted field names, and the schema parameter %s, which holds the columns'"
                  + " own names, is lost.")
              .formatted(TableSchemas.COLUMN_NAME),
          "Use converters and transforms that keep schemas and their parameters, or set"
              + " field.name.adjustment.mode=none at the source.");
    }
    return names;
  }

  /** The fields whose null stands for no value. One that was renamed would be taken for a NULL. */
  private static List<String> absent(Fields event, String list, Fields row) {
    List<String> fields = event.texts(list);
    for (String field : fields) {
      if (!row.has(field)) {
        throw new BadRecordException(
            "Its list %s names %s, which is no field of its row, so NULL could replace a value."
                .formatted(list, Ascii.truncate(field, 128, "...")),
            "Remove the converter setting or transform that renames or removes fields. For names"
                + " that Avro refuses, set field.name.adjustment.mode=avro at the source.");
      }
    }
    return fields;
  }

  private static List<String> columns(List<String> fields, Map<String, String> names) {
    return names.isEmpty()
        ? fields
        : fields.stream().map(field -> names.getOrDefault(field, field)).toList();
  }

  private static Image image(
      Fields row, List<String> absent, Map<String, String> names, SourcePosition position) {
    List<Cell> cells = row.cells(SourceType.PLAIN, column -> SourceType.SCHEMALESS_SPANLINE);
    if (!absent.isEmpty()) {
      Set<String> fields = Set.copyOf(absent);
      cells.removeIf(cell -> fields.contains(cell.column()));
    }
    if (!names.isEmpty()) {
      cells.replaceAll(
          cell ->
              new Cell(names.getOrDefault(cell.column(), cell.column()), cell.raw(), cell.type()));
    }
    return new Image(cells, position);
  }

  private static SourcePosition position(Fields source) {
    try {
      return SourcePosition.spanner(Position.parse(source.text(SourceInfo.POSITION)));
    } catch (IllegalArgumentException e) {
      throw Fields.malformed(SourceInfo.POSITION, "is not a position");
    }
  }
}
