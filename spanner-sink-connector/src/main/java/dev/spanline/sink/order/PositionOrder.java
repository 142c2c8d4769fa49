package dev.spanline.sink.order;

import dev.spanline.sink.kind.Emission;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.kind.SourceRules;

/** Says which of two positions of one kind is the newer. */
public final class PositionOrder {
  /** A lead that neither a clock's drift nor a correction of it explains. */
  static final long CLEARLY_MILLIS = 60_000;

  private PositionOrder() {}

  public static boolean isNewer(SourcePosition a, SourcePosition b) {
    return compare(a, b) > 0;
  }

  /** Orders two events of one row. */
  public static int compare(SourcePosition a, SourcePosition b) {
    return a.emission() == null && b.emission() == null
        ? byPosition(a, b)
        : DebeziumOrder.compare(a, b);
  }

  /** By the source's clock. */
  static boolean isClearlyLater(SourcePosition a, SourcePosition b) {
    return a.millis() - b.millis() > CLEARLY_MILLIS;
  }

  /** Whether two events are known to differ, though nothing says which is the newer. */
  static boolean areTied(SourcePosition a, SourcePosition b) {
    Emission first = a.emission();
    Emission second = b.emission();
    boolean differ =
        (first != null && second != null)
            ? !first.hasSameRowsAs(second)
            : !a.eventId().equals(b.eventId());
    return differ && b.hasTieBreakers() && compare(a, b) == 0;
  }

  /**
   * As the Dataflow template orders them, and then by tie-breakers. A position that the template
   * stored has none, so it ties with every event that they would order.
   */
  static int byPosition(SourcePosition a, SourcePosition b) {
    if (a.snapshot() != b.snapshot()) {
      return a.snapshot() ? -1 : 1;
    }
    int order = a.kind().rules().compareInLog(a, b);
    return order != 0 || !a.hasTieBreakers() || !b.hasTieBreakers() ? order : byTieBreakers(a, b);
  }

  static int byTieBreakers(SourcePosition a, SourcePosition b) {
    int order = a.logBreaksTies() ? a.log().compareTo(b.log()) : 0;
    order = order != 0 ? order : Long.compare(a.sequence(), b.sequence());
    order = order != 0 ? order : Integer.compare(a.rank(), b.rank());
    return order != 0 ? order : Long.compare(a.millis(), b.millis());
  }

  /**
   * Whether a row's event came after an ancestor's delete. Without an emission, a snapshot row
   * ranks lowest among its own key's events. But a snapshot that ran after the delete read only
   * rows that existed then, so here the source's clock decides.
   */
  public static boolean outlives(SourcePosition row, SourcePosition delete) {
    if (row.emission() != null && delete.emission() != null) {
      return isNewer(row, delete);
    }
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
