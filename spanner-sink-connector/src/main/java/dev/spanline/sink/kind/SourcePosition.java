package dev.spanline.sink.kind;

import dev.spanline.common.cdc.LogPosition;

/**
 * An event's place in its source's history. The class of each {@link SourceKind} makes them; what a
 * source leaves out is {@code ""} for text and -1 for numbers, as in the Dataflow template.
 *
 * @param millis the source's clock, since 1970
 * @param snapshot whether the row was read by a MySQL backfill or an initial Debezium snapshot
 * @param log the binlog file, the LSN's text, or Oracle's rs_id
 * @param offset the binlog position, the LSN, the SCN, or Spanner's commit time in nanoseconds
 * @param sequence Oracle's ssn, the row within a binlog event, or Spanner's record sequence
 * @param rank the rank of the {@link ChangeType}, or the row within a Spanner record
 * @param eventId tells a repeat from another event at the same position; never compared for order
 */
public record SourcePosition(
    SourceKind kind,
    long millis,
    boolean snapshot,
    String log,
    long offset,
    long sequence,
    int rank,
    String eventId) {
  static final int NO_RANK = -1;

  static SourcePosition of(SourceKind kind, LogPosition at, ChangeType type) {
    return new SourcePosition(
        kind, at.millis(), at.snapshot(), at.file(), at.offset(), at.row(), type.rank(), "");
  }

  /** This position as the template stores it. */
  public SourcePosition withoutTieBreakers() {
    return new SourcePosition(
        kind, seconds() * 1000, snapshot, logBreaksTies() ? "" : log, offset, 0, NO_RANK, "");
  }

  /** Whether {@code log} only breaks ties, as it does where the template has no column for it. */
  public boolean logBreaksTies() {
    return kind.rules() instanceof DatastreamRules rules && rules.logColumn() == null;
  }

  public boolean hasTieBreakers() {
    return rank != NO_RANK;
  }

  /** The source's clock as the template stores and compares it. */
  public long seconds() {
    return millis / 1000;
  }
}
