package dev.spanline.sink.kind;

import dev.spanline.common.cdc.EnvelopeReader;
import dev.spanline.common.cdc.EnvelopeReader.Side;
import dev.spanline.common.cdc.Fields;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.convert.BytesEncoding;
import dev.spanline.sink.mapping.SourceTable;
import java.util.HexFormat;
import java.util.List;

/** PostgreSQL: ordered by LSN; Datastream's events by the second first, as the template does. */
final class PostgreSqlSource {
  private PostgreSqlSource() {}

  static final class Datastream extends DatastreamRules {
    Datastream() {
      super("postgres", "lsn", null, BytesEncoding.BASE64, OldRows.MAY_BE_PADDED);
    }

    @Override
    public SourcePosition position(
        SourceMetadata metadata, long millis, ChangeType type, String uuid) {
      return at(millis, metadata.text("lsn"), type.rank(), uuid);
    }

    @Override
    public SourcePosition fromTemplate(long millis, String log, long offset) {
      return at(millis, log, SourcePosition.NO_RANK, "");
    }

    private static SourcePosition at(long millis, String lsn, int rank, String uuid) {
      return new SourcePosition(
          SourceKind.DATASTREAM_POSTGRESQL, millis, false, lsn, parseLsn(lsn), 0, rank, uuid);
    }

    @Override
    public int compareInLog(SourcePosition a, SourcePosition b) {
      int byClock = Long.compare(a.seconds(), b.seconds());
      return byClock != 0 ? byClock : Long.compareUnsigned(a.offset(), b.offset());
    }

    @Override
    public boolean hasPlaceInLog(SourcePosition position) {
      return true;
    }
  }

  static final class Debezium extends EnvelopeRules {
    private static final String SEND_WHOLE_ROWS =
        "Run ALTER TABLE %s REPLICA IDENTITY FULL at the source, then repair the row.";

    Debezium() {
      super("postgresql", "spanline_debezium_postgresql_position", OldRows.MAY_BE_PADDED);
    }

    @Override
    public String schema(EnvelopeReader envelope) {
      return envelope.schema();
    }

    @Override
    public SourcePosition position(Fields source, boolean snapshotRead, ChangeType type) {
      long lsn = snapshotRead ? source.number("lsn", 0) : source.requiredNumber("lsn");
      return new SourcePosition(
          SourceKind.DEBEZIUM_POSTGRESQL,
          source.number(SourceInfo.TS_MS, 0),
          snapshotRead,
          "",
          lsn,
          0,
          type.rank(),
          "");
    }

    @Override
    public boolean needsEmission() {
      return true;
    }

    @Override
    public List<String> absentColumns(EnvelopeReader envelope, Side side, SourceTable table) {
      if (side == Side.BEFORE && envelope.image(side) == null) {
        throw new BadRecordException(
            "It deletes a row of " + table + " without saying which.",
            SEND_WHOLE_ROWS.formatted(table));
      }
      List<String> absent = envelope.absentColumns(side);
      if (side == Side.AFTER && !absent.isEmpty() && !envelope.op().equals(Envelope.OP_UPDATE)) {
        // A new key is a delete and an insert, and the insert lacks the TOAST values that it kept.
        throw new BadRecordException(
            "It inserts a row of %s without the values of %s.".formatted(table, absent),
            SEND_WHOLE_ROWS.formatted(table));
      }
      return absent;
    }

    @Override
    public int compareInLog(SourcePosition a, SourcePosition b) {
      return Long.compare(a.offset(), b.offset());
    }

    @Override
    public boolean hasPlaceInLog(SourcePosition position) {
      return position.offset() > 0;
    }
  }

  /** Two hex halves around a slash; an absent half is 0. */
  private static long parseLsn(String lsn) {
    int slash = lsn.indexOf('/');
    int end = lsn.length();
    try {
      long high = HexFormat.fromHexDigits(lsn, 0, slash < 0 ? end : slash);
      int low = slash < 0 ? 0 : HexFormat.fromHexDigits(lsn, slash + 1, end);
      return high << 32 | Integer.toUnsignedLong(low);
    } catch (IllegalArgumentException e) {
      throw new BadRecordException(
          "Its lsn is not a PostgreSQL log position such as 16/CB002DB0.",
          "Send the event as Datastream wrote it.");
    }
  }
}
