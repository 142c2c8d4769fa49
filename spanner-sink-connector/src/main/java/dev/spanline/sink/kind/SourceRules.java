package dev.spanline.sink.kind;

import dev.spanline.sink.convert.BytesEncoding;

/** What the sink must know about every kind of source, whatever the format of its events. */
public abstract sealed class SourceRules permits DatastreamRules, EnvelopeRules {
  /** What an event has of a row as it was before a change. */
  public enum OldRows {
    /** Only values that the row really had. */
    TRUE_VALUES,
    /** Perhaps just the key, with nulls or zeros in all other columns. */
    MAY_BE_PADDED
  }

  private final String positionColumn;
  private final BytesEncoding bytesEncoding;
  private final OldRows oldRows;

  SourceRules(String positionColumn, BytesEncoding bytesEncoding, OldRows oldRows) {
    this.positionColumn = positionColumn;
    this.bytesEncoding = bytesEncoding;
    this.oldRows = oldRows;
  }

  /** The shadow column that holds the whole position. Its name is stored, so it cannot change. */
  public String positionColumn() {
    return positionColumn;
  }

  /** How its events spell bytes as text, unless a setting says otherwise. */
  public BytesEncoding bytesEncoding() {
    return bytesEncoding;
  }

  public OldRows oldRows() {
    return oldRows;
  }

  abstract boolean isNamed(String name);

  /** Orders two positions by their place in the log, before any tie-breaker. */
  public abstract int compareInLog(SourcePosition a, SourcePosition b);

  /** False for a snapshot row that only the source's clock can compare with other rows' events. */
  public abstract boolean hasPlaceInLog(SourcePosition position);
}
