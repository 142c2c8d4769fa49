package dev.spanline.sink.kind;

import com.google.common.base.CharMatcher;
import dev.spanline.common.cdc.EnvelopeReader;
import dev.spanline.common.cdc.EnvelopeReader.Side;
import dev.spanline.common.cdc.Fields;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.convert.BytesEncoding;
import dev.spanline.sink.mapping.SourceTable;
import java.math.BigInteger;
import java.util.List;

/** MySQL and MariaDB: ordered by binlog file, and then by the position in it. */
final class MySqlSource {
  private static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');

  private MySqlSource() {}

  static final class Datastream extends DatastreamRules {
    Datastream() {
      super("mysql", "log_file", "log_position", BytesEncoding.HEX, OldRows.TRUE_VALUES);
    }

    @Override
    public SourcePosition position(
        SourceMetadata metadata, long millis, ChangeType type, String uuid) {
      return at(
          millis, metadata.text("log_file"), metadata.number("log_position"), type.rank(), uuid);
    }

    @Override
    public SourcePosition fromTemplate(long millis, String log, long offset) {
      return at(millis, log, offset, SourcePosition.NO_RANK, "");
    }

    /** A backfilled row has no file. */
    private static SourcePosition at(long millis, String file, long pos, int rank, String uuid) {
      return new SourcePosition(
          SourceKind.DATASTREAM_MYSQL, millis, file.isEmpty(), file, pos, 0, rank, uuid);
    }

    @Override
    public int compareInLog(SourcePosition a, SourcePosition b) {
      int order = compareInBinlog(a, b);
      return order != 0 ? order : Long.compare(a.seconds(), b.seconds());
    }

    @Override
    public boolean hasPlaceInLog(SourcePosition position) {
      return !position.log().isEmpty();
    }
  }

  static final class Debezium extends EnvelopeRules {
    private final String connector;

    /** MariaDB's events differ from MySQL's only in this name and in the spelling of a GTID. */
    Debezium(String connector) {
      super(connector, "spanline_debezium_" + connector + "_position", OldRows.TRUE_VALUES);
      this.connector = connector;
    }

    @Override
    public String schema(EnvelopeReader envelope) {
      return envelope.database();
    }

    @Override
    public SourcePosition position(Fields source, boolean snapshotRead, ChangeType type) {
      SourceKind kind =
          connector.equals("mysql") ? SourceKind.DEBEZIUM_MYSQL : SourceKind.DEBEZIUM_MARIADB;
      long millis = source.number(SourceInfo.TS_MS, 0);
      if (!snapshotRead) {
        return new SourcePosition(
            kind,
            millis,
            false,
            source.requiredText("file"),
            source.requiredNumber("pos"),
            source.number("row", 0),
            type.rank(),
            "");
      }
      // An incremental snapshot shows where the stream was, not where the row was read.
      return source.text(SourceInfo.SNAPSHOT).equals("incremental")
          ? new SourcePosition(kind, millis, true, "", -1, 0, type.rank(), "")
          : new SourcePosition(
              kind,
              millis,
              true,
              source.text("file"),
              source.number("pos", -1),
              0,
              type.rank(),
              "");
    }

    @Override
    public boolean readsBinlog() {
      return true;
    }

    @Override
    public boolean needsEmission() {
      return true;
    }

    /** With {@code binlog_row_image=NOBLOB}, the log lacks the TEXT and BLOB values that stay. */
    @Override
    public List<String> absentColumns(EnvelopeReader envelope, Side side, SourceTable table) {
      List<String> absent =
          envelope.op().equals(Envelope.OP_READ) ? List.of() : envelope.absentColumns(side);
      if (!absent.isEmpty() && envelope.op().equals(Envelope.OP_CREATE)) {
        throw new BadRecordException(
            "It inserts a row of %s without the values of %s.".formatted(table, absent),
            "Set binlog_row_image=FULL at the source, then run spanline verify --repair.");
      }
      return absent;
    }

    @Override
    public int compareInLog(SourcePosition a, SourcePosition b) {
      return compareInBinlog(a, b);
    }

    @Override
    public boolean hasPlaceInLog(SourcePosition position) {
      return !position.log().isEmpty();
    }
  }

  private static int compareInBinlog(SourcePosition a, SourcePosition b) {
    int order = compareFiles(a.log(), b.log(), Long.compare(a.seconds(), b.seconds()));
    return order != 0 ? order : Long.compare(a.offset(), b.offset());
  }

  /** Files of one server compare by number. Those of two servers share nothing but the clock. */
  private static int compareFiles(String a, String b, int byClock) {
    if (a.equals(b) || a.isEmpty() || b.isEmpty()) {
      return a.compareTo(b);
    }
    String stem = DIGITS.trimTrailingFrom(a);
    if (!stem.equals(DIGITS.trimTrailingFrom(b))) {
      return byClock != 0 ? byClock : a.compareTo(b);
    }
    return number(a, stem).compareTo(number(b, stem));
  }

  private static BigInteger number(String file, String stem) {
    return new BigInteger("0" + file.substring(stem.length()));
  }
}
