package dev.spanline.sink.order;

/** What an event did to its row. */
public enum Effect {
  /** It was the newest. */
  APPLIED,
  /** A newer partial event had overtaken it; it set the columns that the newer one left alone. */
  LATE,
  /** It was a repeat, or was superseded. */
  STALE,
  /** It lost by its place in the log, though it is clearly the newer by the source's clock. */
  OVERRULED,
  /** It was skipped because another event holds the very same position. */
  TIED;

  public boolean changesRow() {
    return this == APPLIED || this == LATE;
  }
}
