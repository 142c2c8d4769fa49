package dev.spanline.sink.kind;

import com.google.common.base.CharMatcher;
import dev.spanline.common.cdc.EnvelopeReader;
import dev.spanline.common.cdc.EnvelopeReader.Side;
import dev.spanline.common.cdc.Fields;
import dev.spanline.common.cdc.LogPosition;
import dev.spanline.sink.convert.BytesEncoding;
import dev.spanline.sink.mapping.SourceTable;
import java.math.BigInteger;
import java.util.List;

/** MySQL: ordered by binlog file, and then by the position in it. */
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
    Debezium() {
      super("mysql", "spanline_debezium_mysql_position", OldRows.TRUE_VALUES);
    }

    @Override
    public String schema(EnvelopeReader envelope) {
      return envelope.database();
    }

    @Override
    public SourcePosition position(Fields source, boolean snapshotRead, ChangeType type) {

      return SourcePosition.of(
          SourceKind.DEBEZIUM_MYSQL, LogPosition.inBinlog(source, snapshotRead), type);
    }

    @Override
    public boolean hasUniquePosition(boolean snapshotRead) {
      return !snapshotRead;
    }

    /** Rows are taken as whole, so the placeholders of {@code binlog_row_image=NOBLOB} are data. */
    @Override
    public List<String> absentColumns(EnvelopeReader envelope, Side side, SourceTable table) {
      return List.of();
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
