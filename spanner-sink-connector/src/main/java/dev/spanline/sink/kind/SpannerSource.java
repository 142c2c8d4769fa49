package dev.spanline.sink.kind;

import dev.spanline.common.cdc.EnvelopeReader;
import dev.spanline.common.cdc.EnvelopeReader.Side;
import dev.spanline.common.cdc.Fields;
import dev.spanline.common.change.Position;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.sink.mapping.SourceTable;
import java.util.List;

/** Spanner, through Spanline's own source: ordered by {@link Position}. */
final class SpannerSource extends EnvelopeRules {
  SpannerSource() {
    super(SPANLINE, "spanline_spanner_position", OldRows.TRUE_VALUES);
  }

  @Override
  public String schema(EnvelopeReader envelope) {
    return "";
  }

  @Override
  public SourcePosition position(Fields source, boolean snapshotRead, ChangeType type) {
    Position at = source.position(SourceInfo.POSITION);
    long nanos = at.commitNanos();
    return new SourcePosition(
        SourceKind.SPANNER, nanos / 1_000_000, false, "", nanos, at.sequence(), at.mod(), "");
  }

  @Override
  public boolean needsEmission() {
    return false;
  }

  @Override
  public List<String> absentColumns(EnvelopeReader envelope, Side side, SourceTable table) {
    return envelope.absentColumns(side);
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
