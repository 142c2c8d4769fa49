package dev.spanline.sink.kind;

import dev.spanline.common.cdc.Fields;
import dev.spanline.common.change.Position;
import dev.spanline.sink.kind.DatastreamRules.SourceMetadata;
import java.util.Map;

/** Positions, as each kind's rules read them from an event's metadata. */
public final class Positions {
  private Positions() {}

  public static SourcePosition datastreamMySql(
      long millis, String file, long pos, ChangeType type, String uuid) {
    return datastream("mysql", Map.of("log_file", file, "log_position", pos), millis, type, uuid);
  }

  public static SourcePosition datastreamPostgres(
      long millis, String lsn, ChangeType type, String uuid) {
    return datastream("postgresql", Map.of("lsn", lsn), millis, type, uuid);
  }

  public static SourcePosition datastreamOracle(
      long millis, long scn, String rsId, long ssn, ChangeType type, String uuid) {
    return datastream("oracle", Map.of("scn", scn, "rs_id", rsId, "ssn", ssn), millis, type, uuid);
  }

  public static SourcePosition debeziumMySql(
      long millis, boolean snapshot, String file, long pos, long row, ChangeType type) {
    return envelope(
        "mysql", Map.of("ts_ms", millis, "file", file, "pos", pos, "row", row), snapshot, type);
  }

  public static SourcePosition debeziumPostgres(
      long millis, boolean snapshot, long lsn, ChangeType type) {
    return envelope("postgresql", Map.of("ts_ms", millis, "lsn", lsn), snapshot, type);
  }

  public static SourcePosition spanner(Position at) {
    return envelope(
        EnvelopeRules.SPANLINE, Map.of("position", at.toString()), false, ChangeType.UPDATE);
  }

  private static SourcePosition datastream(
      String readMethod, Map<String, ?> metadata, long millis, ChangeType type, String uuid) {
    return SourceKind.rulesFor(DatastreamRules.class, readMethod)
        .position(new SourceMetadata(new Fields(metadata), ""), millis, type, uuid);
  }

  private static SourcePosition envelope(
      String connector, Map<String, ?> source, boolean snapshot, ChangeType type) {
    return SourceKind.rulesFor(EnvelopeRules.class, connector)
        .position(new Fields(source), snapshot, type);
  }
}
