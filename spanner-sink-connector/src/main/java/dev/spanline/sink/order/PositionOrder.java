package dev.spanline.sink.order;

import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.kind.SourceRules;

/** Says which of two positions of one kind is the newer. */
public final class PositionOrder {
  private PositionOrder() {}

  public static boolean isNewer(SourcePosition a, SourcePosition b) {
    return compare(a, b) > 0;
  }

  /**
   * Orders two events of one row: as the Dataflow template does, and then by tie-breakers. A
   * position that the template stored has none, so it ties with every event that they would order.
   */
  public static int compare(SourcePosition a, SourcePosition b) {
    if (a.snapshot() != b.snapshot()) {
      return a.snapshot() ? -1 : 1;
    }
    int order = a.kind().rules().compareInLog(a, b);
    if (order != 0 || !a.hasTieBreakers() || !b.hasTieBreakers()) {
      return order;
    }
    if (a.logBreaksTies()) {
      order = a.log().compareTo(b.log());
    }
    order = order != 0 ? order : Long.compare(a.sequence(), b.sequence());
    order = order != 0 ? order : Integer.compare(a.rank(), b.rank());
    return order != 0 ? order : Long.compare(a.millis(), b.millis());
  }

  /**
   * Whether a row's event came after an ancestor's delete. Among its own key's events a snapshot
   * row ranks lowest. But a snapshot that ran after the delete read only rows that existed then, so
   * here the source's clock decides.
   */
  public static boolean outlives(SourcePosition row, SourcePosition delete) {
    SourceRules rules = row.kind().rules();
    if (!rules.hasPlaceInLog(row)) {
      return row.seconds() > delete.seconds();
    }
    if (row.snapshot()) {
      return row.seconds() > delete.seconds() && rules.compareInLog(row, delete) > 0;
    }
    return isNewer(row, delete);
  }
}
