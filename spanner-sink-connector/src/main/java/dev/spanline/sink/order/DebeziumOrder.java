package dev.spanline.sink.order;

import com.google.common.primitives.Longs;
import dev.spanline.sink.kind.Emission;
import dev.spanline.sink.kind.EnvelopeRules;
import dev.spanline.sink.kind.SourcePosition;

/**
 * Orders Debezium's events of one row, of which at least one has an {@link Emission}.
 *
 * <p>The log decides wherever it can, since Debezium repeats old events after a crash. Where it
 * cannot, the event that Debezium sent later wins. If that one is a repeat, Debezium goes on to
 * repeat what followed it too, so the row still ends right.
 */
final class DebeziumOrder {
  private static final long CLEARLY_MICROS = PositionOrder.CLEARLY_MILLIS * 1000;

  private DebeziumOrder() {}

  static int compare(SourcePosition a, SourcePosition b) {
    Emission sentA = a.emission();
    Emission sentB = b.emission();
    if (sentA == null) {
      return -againstFormatOne(b, a);
    }
    if (sentB == null) {
      return againstFormatOne(a, b);
    }
    Sent first = new Sent(a, sentA);
    Sent second = new Sent(b, sentB);
    if (a.snapshot() && b.snapshot()) {
      return betweenSnapshots(first, second);
    }
    if (a.snapshot()) {
      return snapshotWins(first, second) ? 1 : -1;
    }
    if (b.snapshot()) {
      return snapshotWins(second, first) ? -1 : 1;
    }
    return betweenChanges(first, second);
  }

  private record Sent(SourcePosition at, Emission how) {
    int byLog(Sent other) {
      return Integer.signum(at.kind().rules().compareInLog(at, other.at));
    }

    int byReadTime(Sent other) {
      return Long.compare(how.readMicros(), other.how.readMicros());
    }

    int byOffset(Sent other) {
      return how.partition() == other.how.partition()
          ? Long.compare(how.offset(), other.how.offset())
          : 0;
    }

    /** Offsets start again in a new topic, and a worker's clock can be set back; 0 if in doubt. */
    int bySending(Sent other) {
      return Math.abs(how.readMicros() - other.how.readMicros()) > CLEARLY_MICROS
          ? byReadTime(other)
          : Integer.signum(byReadTime(other) + byOffset(other));
    }

    int bySendingOrOffset(Sent other) {
      int order = bySending(other);
      return order != 0 ? order : byOffset(other);
    }

    boolean repeats(Sent other) {
      return how.readMicros() == other.how.readMicros()
          && how.hasSameRowsAs(other.how)
          && PositionOrder.byTieBreakers(at, other.at) == 0;
    }
  }

  /**
   * A stored position without an emission yields also to one that is clearly later by the clock.
   */
  private static int againstFormatOne(SourcePosition event, SourcePosition stored) {
    boolean laterInLog =
        event.kind().rules().hasPlaceInLog(event)
            && event.kind().rules().compareInLog(event, stored) > 0;
    boolean readAfter = event.snapshot() && laterInLog && event.millis() > stored.millis();
    return readAfter || PositionOrder.isClearlyLater(event, stored)
        ? 1
        : PositionOrder.byPosition(event, stored);
  }

  private static int betweenSnapshots(Sent a, Sent b) {
    if (a.byLog(b) == 0
        && a.at.millis() == b.at.millis()
        && (a.at.rank() != b.at.rank() || a.how.hasSameRowsAs(b.how))) {
      return Integer.compare(a.at.rank(), b.at.rank());
    }
    return a.bySendingOrOffset(b);
  }

  /**
   * A binlog position is a commit's, so a snapshot holds all that comes before its own. An LSN is
   * not: a transaction that was open during the snapshot has lower LSNs and newer rows.
   */
  private static boolean snapshotWins(Sent snapshot, Sent change) {
    return snapshot.bySending(change) > 0
        || (readsBinlog(snapshot)
            && snapshot.byLog(change) > 0
            && snapshot.at.seconds() >= change.at.seconds());
  }

  private static int betweenChanges(Sent a, Sent b) {
    Gtid first = Gtid.parse(a.how.gtid());
    Gtid second = Gtid.parse(b.how.gtid());
    boolean otherServer = !first.server().equals(second.server());
    boolean byGtid = !otherServer && first.number() != second.number();
    int byLog = byGtid ? Long.compare(first.number(), second.number()) : a.byLog(b);
    int byClock = Long.compare(a.at.millis(), b.at.millis());
    if (byLog == 0 && byClock == 0) {
      return atOnePlace(a, b);
    }
    if (!a.how.gtid().isEmpty() && first.equals(second)) {
      return inOneTransaction(a, b, byLog);
    }
    if (!otherServer && byLog != 0 && byLog * byClock >= 0) {
      return byLog;
    }
    // The numbers may have started again. Or a long statement has the time at which it began.
    int bySending = a.bySending(b);
    if (bySending != 0) {
      return bySending;
    }
    boolean trustClock =
        otherServer
            || byLog == 0
            || Math.abs(a.at.millis() - b.at.millis()) > PositionOrder.CLEARLY_MILLIS;
    return trustClock && byClock != 0 ? byClock : byLog;
  }

  /** After a failover, the rest of a transaction comes from another server's log. */
  private static int inOneTransaction(Sent a, Sent b, int byLog) {
    int bySending = a.bySending(b);
    Emission later = bySending > 0 ? a.how : b.how;
    Emission earlier = bySending > 0 ? b.how : a.how;
    boolean otherLog =
        !a.at.log().equals(b.at.log()) || (later.before() != 0 && later.continues(earlier));
    return (otherLog && bySending != 0) || byLog == 0 ? bySending : byLog;
  }

  /**
   * All changes of a compressed transaction share a place, and {@code row} starts again at each
   * statement. {@code total_order} starts again only if Debezium restarts within the transaction,
   * and then the next change finds the row as the last one left it.
   */
  private static int atOnePlace(Sent a, Sent b) {
    if (!readsBinlog(a)) {
      return PositionOrder.byTieBreakers(a.at, b.at);
    }
    if (a.how.totalOrder() > 0 && b.how.totalOrder() > 0) {
      int byNumber = Long.compare(a.how.totalOrder(), b.how.totalOrder());
      int bySending = a.bySending(b);
      if (bySending != 0 && (bySending > 0 ? a.how.continues(b.how) : b.how.continues(a.how))) {
        return bySending;
      }
      return byNumber != 0 ? byNumber : Integer.compare(a.at.rank(), b.at.rank());
    }
    if (a.repeats(b)) {
      return 0;
    }
    int votes =
        a.byOffset(b) + a.byReadTime(b) + Integer.signum(PositionOrder.byTieBreakers(a.at, b.at));
    return votes != 0
        ? Integer.signum(votes)
        : a.byOffset(b) != 0 ? a.byOffset(b) : a.byReadTime(b);
  }

  private static boolean readsBinlog(Sent event) {
    return event.at.kind().rules() instanceof EnvelopeRules rules && rules.readsBinlog();
  }

  /**
   * MySQL's {@code uuid:number}, or MariaDB's {@code domain-server-number}, which counts by domain.
   */
  private record Gtid(String server, long number) {
    static Gtid parse(String text) {
      int colon = text.lastIndexOf(':');
      Long number = Longs.tryParse(text.substring((colon < 0 ? text.lastIndexOf('-') : colon) + 1));
      return number == null
          ? new Gtid("", 0)
          : new Gtid(text.substring(0, colon < 0 ? Math.max(text.indexOf('-'), 0) : colon), number);
    }
  }
}
