package dev.spanline.common.cdc;

import dev.spanline.common.change.SourceInfo;

/**
 * Where Debezium read a change in its database's log.
 *
 * @param millis the database's clock
 * @param snapshot whether it is a snapshot row that ranks below every logged change
 * @param file the binlog file; empty for PostgreSQL
 * @param offset the position in that file, or the change's own LSN
 * @param row the row within a binlog event
 */
public record LogPosition(long millis, boolean snapshot, String file, long offset, long row) {
  /** An incremental snapshot reads its rows between log events, and they take that place. */
  public static LogPosition inBinlog(Fields source, boolean snapshotRead) {
    long millis = source.number(SourceInfo.TS_MS, 0);
    String file = source.text("file");
    if (snapshotRead
        && (file.isEmpty() || !source.text(SourceInfo.SNAPSHOT).equals("incremental"))) {
      return new LogPosition(millis, true, file, source.number("pos", -1), 0);
    }
    return new LogPosition(
        millis,
        false,
        source.requiredText("file"),
        source.requiredNumber("pos"),
        source.number("row", 0));
  }

  /**
   * In PostgreSQL even an incremental snapshot's rows rank lowest: a transaction that was open
   * while they were read has lower LSNs than theirs, and its changes are newer.
   */
  public static LogPosition inWal(Fields source, boolean snapshotRead) {
    long lsn = snapshotRead ? source.number("lsn", 0) : source.requiredNumber("lsn");
    return new LogPosition(source.number(SourceInfo.TS_MS, 0), snapshotRead, "", lsn, 0);
  }
}
