package dev.spanline.sink.kind;

import dev.spanline.sink.convert.BytesEncoding;

/** Oracle, through Datastream: ordered by the second and the SCN; rs_id and ssn break ties. */
final class OracleSource extends DatastreamRules {
  OracleSource() {
    super("oracle", null, "scn", BytesEncoding.HEX, OldRows.TRUE_VALUES);
  }

  @Override
  public SourcePosition position(
      SourceMetadata metadata, long millis, ChangeType type, String uuid) {
    String rsId = metadata.text("rs_id").strip();
    return at(millis, rsId, metadata.number("scn"), metadata.number("ssn"), type.rank(), uuid);
  }

  @Override
  public SourcePosition fromTemplate(long millis, String log, long offset) {
    return at(millis, "", offset, 0, SourcePosition.NO_RANK, "");
  }

  private static SourcePosition at(
      long millis, String rsId, long scn, long ssn, int rank, String uuid) {
    return new SourcePosition(
        SourceKind.DATASTREAM_ORACLE, millis, false, rsId, scn, ssn, rank, uuid);
  }

  @Override
  public int compareInLog(SourcePosition a, SourcePosition b) {
    int byClock = Long.compare(a.seconds(), b.seconds());
    return byClock != 0 ? byClock : Long.compare(a.offset(), b.offset());
  }

  @Override
  public boolean hasPlaceInLog(SourcePosition position) {
    return true;
  }
}
