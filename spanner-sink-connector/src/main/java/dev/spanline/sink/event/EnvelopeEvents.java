package dev.spanline.sink.event;

import dev.spanline.common.cdc.EnvelopeReader;
import dev.spanline.common.cdc.EnvelopeReader.Side;
import dev.spanline.common.cdc.Fields;
import dev.spanline.common.cdc.UnavailableValues;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.sink.ResentHeaders;
import dev.spanline.sink.convert.SourceType;
import dev.spanline.sink.event.ChangeEvent.Image;
import dev.spanline.sink.evolve.SourceDefinition;
import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.Emission;
import dev.spanline.sink.kind.EnvelopeRules;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.kind.SourceRules.OldRows;
import dev.spanline.sink.mapping.SourceTable;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkRecord;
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
        || ((event.has("ddl") || event.text(Envelope.OP).equals(Envelope.OP_MESSAGE))
            && event.child(Envelope.SOURCE) != null);
  }

  /** Null if the event is no envelope. */
  @Nullable ChangeEvent read(Fields event, SinkRecord record) {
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
    String server = source.text(SourceInfo.NAME);
    List<String> absent = rules.absentColumns(envelope, envelope.rowSide(), table);
    List<Cell> row = cells(event, rules, envelope.rowSide(), absent, record.key());
    List<Cell> old = type == ChangeType.DELETE ? row : null;
    if (type == ChangeType.UPDATE && event.child(Envelope.BEFORE) != null) {
      old =
          cells(
              event,
              rules,
              Side.BEFORE,
              rules.absentColumns(envelope, Side.BEFORE, table),
              record.key());
    }
    SourcePosition position = rules.position(source, snapshotRead, type);
    if (rules.needsEmission()) {
      position =
          position.with(
              emission(
                  event,
                  record,
                  server + "/" + table,
                  old,
                  type == ChangeType.DELETE ? null : row));
    }
    Image before =
        type == ChangeType.UPDATE && old != null
            ? new Image(
                old, rules.position(source, false, ChangeType.DELETE).with(position.emission()))
            : null;
    // Before Debezium 2.6, which brought ts_us, each row of a snapshot had a time of its own.
    boolean replacesTable =
        snapshotRead
            && source.get("ts_us") != null
            && !source.text(SourceInfo.SNAPSHOT).equals("incremental");
    return new ChangeEvent(
        table,
        type,
        new Image(row, position),
        type == ChangeType.UPDATE ? absent : List.of(),
        before,
        replacesTable,
        definition(record),
        server,
        false);
  }

  private static Emission emission(
      Fields event,
      SinkRecord record,
      String origin,
      @Nullable List<Cell> before,
      @Nullable List<Cell> after) {
    Fields transaction = event.child("transaction");
    return new Emission(
        event.number("ts_us", event.number(Envelope.TS_MS, 0) * 1000),
        31 * record.originalTopic().hashCode() + record.originalKafkaPartition(),
        ResentHeaders.firstOffset(record).orElse(record.originalKafkaOffset()),
        transaction == null ? 0 : transaction.number("total_order", 0),
        event.requiredChild(Envelope.SOURCE).text("gtid"),
        origin.hashCode(),
        before == null ? 0 : (int) Cell.hash(before),
        after == null ? 0 : (int) Cell.hash(after));
  }

  private Supplier<SourceDefinition> definition(SinkRecord record) {
    Schema row = envelope.rowSchema();
    if (isSpanline()) {
      return () -> SourceDefinition.ofSpanline(row);
    }
    return () -> SourceDefinition.ofDebezium(row, keyColumns(record.key()));
  }

  /** Empty for a table without a key; null if the key cannot be read. */
  private @Nullable List<String> keyColumns(@Nullable Object recordKey) {
    try {
      Fields key = values.open(recordKey);
      return key == null ? List.of() : Fields.names(key.holder());
    } catch (BadRecordException e) {
      return null;
    }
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
