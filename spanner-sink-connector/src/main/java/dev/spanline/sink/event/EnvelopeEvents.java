package dev.spanline.sink.event;

import dev.spanline.common.cdc.EnvelopeReader;
import dev.spanline.common.cdc.EnvelopeReader.Side;
import dev.spanline.common.cdc.Fields;
import dev.spanline.common.cdc.UnavailableValues;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.convert.SourceType;
import dev.spanline.sink.event.ChangeEvent.Image;
import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.EnvelopeRules;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.kind.SourceRules.OldRows;
import dev.spanline.sink.mapping.SourceTable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Debezium's events and Spanline's change records, which share an envelope. */
final class EnvelopeEvents {
  private final EnvelopeReader envelope;
  private final RecordValues values;

  EnvelopeEvents(UnavailableValues unavailable, RecordValues values) {
    this.envelope = new EnvelopeReader(unavailable);
    this.values = values;
  }

  /** Debezium's heartbeats, transaction markers, schema history and logical messages. */
  static boolean changesNoRow(Fields event) {
    return (event.size() == 1 && event.has(Envelope.TS_MS))
        || (event.has("status") && event.has("event_count") && event.has("data_collections"))
        || ((event.has("ddl") || event.text(Envelope.OP).equals("m"))
            && event.child(Envelope.SOURCE) != null);
  }

  /** Null if the event is no envelope. */
  @Nullable ChangeEvent read(Fields event, @Nullable Object recordKey) {
    if (!envelope.open(event.holder())) {
      return null;
    }
    envelope.checkFormat();
    Fields source = new Fields(envelope.source());
    EnvelopeRules rules =
        SourceKind.rulesFor(
            EnvelopeRules.class,
            isSpanline() ? EnvelopeRules.SPANLINE : source.requiredText(SourceInfo.CONNECTOR));
    ChangeType type = changeType();
    boolean snapshotRead = envelope.op().equals(Envelope.OP_READ);
    SourceTable table =
        new SourceTable(rules.schema(envelope), source.requiredText(SourceInfo.TABLE));
    List<String> absent = rules.absentColumns(envelope, envelope.rowSide(), table);
    Image row =
        new Image(
            cells(event, rules, envelope.rowSide(), absent, recordKey),
            rules.position(source, snapshotRead, type));
    Image before = null;
    if (type == ChangeType.UPDATE && event.child(Envelope.BEFORE) != null) {
      List<String> missing = rules.absentColumns(envelope, Side.BEFORE, table);
      before =
          new Image(
              cells(event, rules, Side.BEFORE, missing, recordKey),
              rules.position(source, false, ChangeType.DELETE));
    }
    return new ChangeEvent(
        table,
        type,
        row,
        type == ChangeType.UPDATE ? absent : List.of(),
        before,
        rules.hasUniquePosition(snapshotRead),
        source.text(SourceInfo.NAME),
        false);
  }

  private ChangeType changeType() {
    return switch (envelope.op()) {
      case Envelope.OP_CREATE, Envelope.OP_READ -> ChangeType.INSERT;
      case Envelope.OP_UPDATE -> ChangeType.UPDATE;
      case Envelope.OP_DELETE -> ChangeType.DELETE;
      case "t" ->
          throw new BadRecordException(
              "It truncates table %s, and a truncation cannot be ordered among changes to rows."
                  .formatted(envelope.table()),
              "Delete the rows at the source in place of truncating, or delete them in Spanner.");
      default ->
          throw Fields.malformed(
              Envelope.OP, "is %.10s, not c, u, d or r".formatted(envelope.op()));
    };
  }

  /** The columns that an image has true values for, by their own names. */
  private List<Cell> cells(
      Fields event,
      EnvelopeRules rules,
      Side side,
      List<String> absent,
      @Nullable Object recordKey) {
    Fields image = event.requiredChild(side == Side.BEFORE ? Envelope.BEFORE : Envelope.AFTER);
    SourceType schemaless =
        isSpanline() ? SourceType.SCHEMALESS_SPANLINE : SourceType.SCHEMALESS_DEBEZIUM;
    List<Cell> cells = ConnectValues.cells(image, SourceType.PLAIN, column -> schemaless);
    if (envelope.hasAdjustedNames()) {
      cells.replaceAll(
          cell -> new Cell(envelope.columnName(cell.column()), cell.raw(), cell.type()));
    }
    if (!absent.isEmpty()) {
      Set<String> columns = Set.copyOf(absent);
      cells.removeIf(cell -> columns.contains(cell.column()));
    }
    Fields key =
        side == Side.BEFORE && rules.oldRows() == OldRows.MAY_BE_PADDED ? key(recordKey) : null;
    if (key != null) {
      Cell.removePadding(cells, key::has);
    }
    return cells;
  }

  /** The key only helps to find padding, so one that cannot be read is treated as absent. */
  private @Nullable Fields key(@Nullable Object recordKey) {
    try {
      return values.open(recordKey);
    } catch (BadRecordException e) {
      return null;
    }
  }

  private boolean isSpanline() {
    return envelope.producer() == EnvelopeReader.Producer.SPANLINE;
  }
}
