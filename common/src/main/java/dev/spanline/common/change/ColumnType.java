package dev.spanline.common.change;

import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerType;
import java.util.Optional;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/**
 * A column's Spanner type, and the Connect schema that carries its values.
 *
 * @param code the API's type code, or its annotation where it has one ({@code PG_NUMERIC}, {@code
 *     PG_JSONB}, {@code PG_OID}); for an array, that of its elements
 */
public record ColumnType(String code, boolean array) {
  /** The schema parameter that holds {@link #toString()}. */
  private static final String PARAMETER = "spanline.type";

  public static final String ZONED_TIMESTAMP = "io.debezium.time.ZonedTimestamp";
  public static final int NUMERIC_SCALE = 9;
  public static final int NUMERIC_WHOLE_DIGITS = 29;

  private static final String ARRAY_START = "ARRAY<";

  /** Reads {@code INT64} or {@code ARRAY<INT64>}. */
  public static ColumnType parse(String text) {
    return text.startsWith(ARRAY_START) && text.endsWith(">")
        ? new ColumnType(text.substring(ARRAY_START.length(), text.length() - 1), true)
        : new ColumnType(text, false);
  }

  public static ColumnType of(Column column) {
    return new ColumnType(column.typeCode(), column.array());
  }

  /** The type that a column's schema declares, if it comes from a change record. */
  public static Optional<ColumnType> declaredBy(Schema column) {
    return Optional.ofNullable(SchemaParameters.get(column, PARAMETER)).map(ColumnType::parse);
  }

  /** The type that {@link #code} stands for. */
  public SpannerType element() {
    return SpannerType.ofCode(code);
  }

  /** Optional and with no default, at both levels: converters replace NULL by a default. */
  SchemaBuilder schema() {
    SchemaBuilder value = array ? SchemaBuilder.array(scalar().optional().build()) : scalar();
    return value.optional().parameter(PARAMETER, toString());
  }

  public static SchemaBuilder timestamp() {
    return SchemaBuilder.string().name(ZONED_TIMESTAMP).version(1);
  }

  private SchemaBuilder scalar() {
    return switch (element()) {
      case BOOL -> SchemaBuilder.bool();
      case INT64, ENUM, PG_OID -> SchemaBuilder.int64();
      case FLOAT32 -> SchemaBuilder.float32();
      case FLOAT64 -> SchemaBuilder.float64();
      case NUMERIC -> Decimal.builder(NUMERIC_SCALE).parameter(SchemaParameters.PRECISION, "38");
      case BYTES, PROTO -> SchemaBuilder.bytes();
      case DATE -> Date.builder();
      case TIMESTAMP -> timestamp();
      case JSON, PG_JSONB -> SchemaBuilder.string().name("io.debezium.data.Json").version(1);
      case UUID -> SchemaBuilder.string().name("io.debezium.data.Uuid").version(1);
      case STRING, PG_NUMERIC, OTHER -> SchemaBuilder.string();
    };
  }

  @Override
  public String toString() {
    return array ? ARRAY_START + code + ">" : code;
  }
}
