package dev.spanline.sink.kind;

import dev.spanline.common.cdc.EnvelopeReader;
import dev.spanline.common.cdc.EnvelopeReader.Side;
import dev.spanline.common.cdc.Fields;
import dev.spanline.sink.convert.BytesEncoding;
import dev.spanline.sink.mapping.SourceTable;
import java.util.List;

/** The rules of a database whose events come in Debezium's envelope. */
public abstract non-sealed class EnvelopeRules extends SourceRules {
  /** Names Spanline's source. Its own {@code source.connector} is also Debezium's for Spanner. */
  public static final String SPANLINE = "";

  private final String connector;

  /** {@code connector} is the events' {@code source.connector}. */
  EnvelopeRules(String connector, String positionColumn, OldRows oldRows) {
    super(positionColumn, BytesEncoding.BASE64, oldRows);
    this.connector = connector;
  }

  @Override
  boolean isNamed(String name) {
    return connector.equals(name);
  }

  /** What qualifies the table's name; may be empty. */
  public abstract String schema(EnvelopeReader envelope);

  /** {@code snapshotRead} is whether a snapshot read the row, which the log then does not hold. */
  public abstract SourcePosition position(Fields source, boolean snapshotRead, ChangeType type);

  /**
   * Whether it is MySQL's or MariaDB's, where a row has a place of its own unless it is compressed.
   */
  public boolean readsBinlog() {
    return false;
  }

  /** Whether its positions leave some events unordered, so that they need an {@link Emission}. */
  public abstract boolean needsEmission();

  /** The columns whose values an image lacks. It refuses an event that cannot do without them. */
  public abstract List<String> absentColumns(EnvelopeReader envelope, Side side, SourceTable table);
}
