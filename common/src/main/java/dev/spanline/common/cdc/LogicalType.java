package dev.spanline.common.cdc;

import static java.util.stream.Collectors.toMap;

import com.google.common.base.Ascii;
import com.google.common.primitives.Bytes;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.SchemaParameters;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** The logical types in Debezium's events that a sink gives a meaning, by their schemas' names. */
public enum LogicalType {
  CONNECT_DECIMAL("org.apache.kafka.connect.data.Decimal"),
  CONNECT_DATE("org.apache.kafka.connect.data.Date"),
  CONNECT_TIME("org.apache.kafka.connect.data.Time"),
  CONNECT_TIMESTAMP("org.apache.kafka.connect.data.Timestamp"),
  DATE("io.debezium.time.Date"),
  TIME("io.debezium.time.Time"),
  MICRO_TIME("io.debezium.time.MicroTime"),
  NANO_TIME("io.debezium.time.NanoTime"),
  TIMESTAMP("io.debezium.time.Timestamp"),
  MICRO_TIMESTAMP("io.debezium.time.MicroTimestamp"),
  NANO_TIMESTAMP("io.debezium.time.NanoTimestamp"),
  ZONED_TIMESTAMP(ColumnType.ZONED_TIMESTAMP),
  ISO_TIMESTAMP("io.debezium.time.IsoTimestamp"),
  ISO_DATE("io.debezium.time.IsoDate"),
  MICRO_DURATION("io.debezium.time.MicroDuration"),
  JSON("io.debezium.data.Json"),
  ENUM_SET("io.debezium.data.EnumSet"),
  BITS("io.debezium.data.Bits"),
  VARIABLE_SCALE_DECIMAL("io.debezium.data.VariableScaleDecimal");

  private static final Map<String, LogicalType> BY_NAME =
      Arrays.stream(values()).collect(toMap(LogicalType::schemaName, type -> type));

  private final String schemaName;

  LogicalType(String schemaName) {
    this.schemaName = schemaName;
  }

  public static @Nullable LogicalType of(Schema schema) {
    return BY_NAME.get(schema.name());
  }

  public String schemaName() {
    return schemaName;
  }

  /** Debezium sends {@link #BITS} with the least significant byte first; databases show it last. */
  public static byte[] bigEndianBits(byte[] sent) {
    byte[] bytes = sent.clone();
    Bytes.reverse(bytes);
    return bytes;
  }

  /**
   * Whether it is a BIGINT UNSIGNED in a signed number, where the upper half of the range is
   * negative. Only Debezium's {@code column.propagate.source.type} lets a sink know.
   */
  public static boolean isWrappedUnsigned(Schema schema) {
    String declared = SchemaParameters.get(schema, "__debezium.source.column.type", "");
    return schema.type() == Schema.Type.INT64
        && Ascii.toUpperCase(declared).startsWith("BIGINT UNSIGNED");
  }
}
