package dev.spanline.sink.kind;

import dev.spanline.common.cdc.EnvelopeReader;
import dev.spanline.common.cdc.EnvelopeReader.Side;
import dev.spanline.common.cdc.Fields;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.kind.SourceRules.OldRows;
import dev.spanline.sink.mapping.SourceTable;
import java.util.List;

/** Spanner, through Debezium: ordered by commit time, record sequence and the row in the record. */
final class DebeziumSpannerSource extends EnvelopeRules {
  DebeziumSpannerSource() {
    super(SourceInfo.CONNECTOR_NAME, "spanline_debezium_spanner_position", OldRows.MAY_BE_PADDED);
  }

  @Override
  public String schema(EnvelopeReader envelope) {
    return "";
  }

  @Override
  public SourcePosition position(Fields source, boolean snapshotRead, ChangeType type) {
    if (source.get("ts_ns") == null) {
      throw new BadRecordException(
          "It has no source.ts_ns, and milliseconds cannot order Spanner's commits.",
          "Use Debezium 2.6 or later, or Spanline's own source.");
    }
    long nanos = source.requiredNumber("ts_ns");
    return new SourcePosition(
        SourceKind.DEBEZIUM_SPANNER,
        nanos / 1_000_000,
        false,
        "",
        nanos,
        source.requiredNumber(SourceInfo.SEQUENCE),
        (int) source.number(SourceInfo.MOD_NUMBER, 0),
        "");
  }

  @Override
  public boolean needsEmission() {
    return false;
  }

  @Override
  public List<String> absentColumns(EnvelopeReader envelope, Side side, SourceTable table) {
    if (envelope.op().equals(Envelope.OP_UPDATE)) {
      EnvelopeReader.refuseNullsForUnchanged(envelope.source());
    }
    return List.of();
  }

  @Override
  public int compareInLog(SourcePosition a, SourcePosition b) {
    return Long.compare(a.offset(), b.offset());
  }

  @Override
  public boolean hasPlaceInLog(SourcePosition position) {
    return true;
  }
}
