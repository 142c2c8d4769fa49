package dev.spanline.common.change;

import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/** The value of a change record: Debezium's envelope, plus the columns that an image lacks. */
public final class Envelope {
  public static final String BEFORE = "before";
  public static final String AFTER = "after";
  public static final String SOURCE = "source";
  public static final String OP = "op";
  public static final String TS_MS = "ts_ms";

  /** The columns whose values a non-null {@code after} does not carry. */
  public static final String UNCHANGED = "unchanged";

  /** The columns whose values a non-null {@code before} does not carry. */
  public static final String BEFORE_MISSING = "before_missing";

  public static final String OP_CREATE = "c";
  public static final String OP_UPDATE = "u";
  public static final String OP_DELETE = "d";
  public static final String OP_READ = "r";

  /** Debezium's logical messages and watermark stamps, which change no row. */
  public static final String OP_MESSAGE = "m";

  private static final Schema COLUMN_NAMES = SchemaBuilder.array(Schema.STRING_SCHEMA).build();

  private Envelope() {}

  static Schema schema(String name, Schema row) {
    return SchemaBuilder.struct()
        .name(name)
        .field(BEFORE, row)
        .field(AFTER, row)
        .field(SOURCE, SourceInfo.SCHEMA)
        .field(OP, Schema.STRING_SCHEMA)
        .field(TS_MS, Schema.OPTIONAL_INT64_SCHEMA)
        .field(UNCHANGED, COLUMN_NAMES)
        .field(BEFORE_MISSING, COLUMN_NAMES)
        .build();
  }
}
