package dev.spanline.sink.evolve;

import com.google.common.base.CharMatcher;
import dev.spanline.common.cdc.LogicalType;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.SchemaParameters;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.common.spanner.SqlDialect;
import dev.spanline.sink.convert.SourceType;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

/**
 * The Spanner type that takes every value of a source's type. PG_NUMERIC stands for a decimal that
 * is too wide for NUMERIC, and becomes text in GoogleSQL.
 */
public final class ColumnTypes {
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d{1,9}),(\\d{1,9})\\).*");
  private static final CharMatcher AFTER_NAME = CharMatcher.anyOf("([");

  private ColumnTypes() {}

  public static ColumnType of(Schema schema) {
    return ColumnType.declaredBy(schema)
        .orElseGet(
            () -> {
              Field wrapped =
                  schema.type() == Schema.Type.STRUCT ? schema.field("elementValue") : null;
              Schema element =
                  wrapped != null
                      ? wrapped.schema()
                      : schema.type() == Schema.Type.ARRAY ? schema.valueSchema() : null;
              if (element == null || element.type() == Schema.Type.ARRAY) {
                return new ColumnType(scalar(schema).name(), false);
              }
              return new ColumnType(scalar(element).name(), true);
            });
  }

  /** For a type as {@code spanline load} names it, such as {@code decimal(10,2)[]}. */
  static ColumnType ofLoaded(String name) {
    Matcher decimal = DECIMAL.matcher(name);
    SpannerType type =
        decimal.matches()
            ? decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)))
            : named(bareName(name));
    return new ColumnType(type.name(), name.endsWith("[]"));
  }

  /** Such a name without its precision and its brackets. */
  public static String bareName(String name) {
    int end = AFTER_NAME.indexIn(name);
    return end < 0 ? name : name.substring(0, end);
  }

  public static ColumnType of(SourceType declared) {
    return new ColumnType(scalar(declared).name(), false);
  }

  /** As DDL spells it. A type that cannot be part of a key gives way to one that can. */
  public static String ddl(ColumnType type, SqlDialect sql, boolean key) {
    SpannerType element = key ? asKey(type, sql) : type.element();
    String name = sql.isPostgres() ? inPostgres(element) : inGoogleSql(element);
    if (!type.array() || key) {
      return name;
    }
    return sql.isPostgres() ? name + "[]" : "ARRAY<" + name + ">";
  }

  private static SpannerType asKey(ColumnType type, SqlDialect sql) {
    return switch (type.array() ? SpannerType.STRING : type.element()) {
      case STRING, JSON, PG_JSONB, PG_NUMERIC -> SpannerType.STRING;
      case NUMERIC -> sql.isPostgres() ? SpannerType.STRING : SpannerType.NUMERIC;
      case FLOAT32 -> SpannerType.FLOAT64;
      default -> type.element();
    };
  }

  private static String inGoogleSql(SpannerType type) {
    return switch (type) {
      case BOOL, INT64, FLOAT32, FLOAT64, NUMERIC, JSON, DATE, TIMESTAMP, UUID -> type.name();
      case ENUM, PG_OID -> "INT64";
      case PG_JSONB -> "JSON";
      case BYTES, PROTO -> "BYTES(MAX)";
      case STRING, PG_NUMERIC, OTHER -> SqlDialect.GOOGLE_SQL.textType();
    };
  }

  private static String inPostgres(SpannerType type) {
    return switch (type) {
      case BOOL -> "boolean";
      case INT64, ENUM, PG_OID -> "bigint";
      case FLOAT32 -> "real";
      case FLOAT64 -> "double precision";
      case NUMERIC, PG_NUMERIC -> "numeric";
      case JSON, PG_JSONB -> "jsonb";
      case DATE -> "date";
      case TIMESTAMP -> "timestamp with time zone";
      case UUID -> "uuid";
      case BYTES, PROTO -> "bytea";
      case STRING, OTHER -> SqlDialect.POSTGRESQL.textType();
    };
  }

  private static SpannerType scalar(Schema schema) {
    LogicalType logical = LogicalType.of(schema);
    if (logical == LogicalType.CONNECT_DECIMAL) {
      int scale = Integer.parseInt(schema.parameters().getOrDefault(Decimal.SCALE_FIELD, "0"));
      return decimal(SchemaParameters.precision(schema).orElse(scale), scale);
    }
    if (logical == LogicalType.ZONED_TIMESTAMP || logical == LogicalType.ISO_TIMESTAMP) {
      return SpannerType.TIMESTAMP;
    }
    if (logical == LogicalType.ISO_DATE) {
      return SpannerType.DATE;
    }
    SourceType named =
        LogicalType.isWrappedUnsigned(schema)
            ? SourceType.UNSIGNED
            : SourceType.named(Objects.toString(schema.name(), ""));
    return named != null
        ? scalar(named)
        : switch (schema.type()) {
          case BOOLEAN -> SpannerType.BOOL;
          case INT8, INT16, INT32, INT64 -> SpannerType.INT64;
          case FLOAT32 -> SpannerType.FLOAT32;
          case FLOAT64 -> SpannerType.FLOAT64;
          case STRING -> SpannerType.STRING;
          case BYTES -> SpannerType.BYTES;
          case ARRAY, MAP, STRUCT -> SpannerType.JSON;
        };
  }

  private static SpannerType named(String name) {
    SourceType type = SourceType.named(name);
    return type != null
        ? scalar(type)
        : switch (name) {
          case "boolean" -> SpannerType.BOOL;
          case "int", "long" -> SpannerType.INT64;
          case "map" -> SpannerType.JSON;
          default -> SpannerType.STRING;
        };
  }

  private static SpannerType scalar(SourceType type) {
    return switch (type) {
      case FLOAT -> SpannerType.FLOAT32;
      case DOUBLE -> SpannerType.FLOAT64;
      case UNSIGNED -> SpannerType.NUMERIC;
      case DECIMAL, SCALED_DECIMAL -> SpannerType.PG_NUMERIC;
      case BYTES, BITS -> SpannerType.BYTES;
      case JSON -> SpannerType.JSON;
      case DATE -> SpannerType.DATE;
      case TIMESTAMP_MILLIS, TIMESTAMP_MICROS, TIMESTAMP_NANOS, TIMESTAMP_TZ, DATETIME ->
          SpannerType.TIMESTAMP;
      case PLAIN,
          SET,
          VARCHAR,
          CLOCK_MILLIS,
          CLOCK_MICROS,
          CLOCK_NANOS,
          DURATION_MICROS,
          TIME_TZ,
          INTERVAL,
          ISO_TEXT,
          STRIPPED_LONG,
          SCHEMALESS_DEBEZIUM,
          SCHEMALESS_SPANLINE ->
          SpannerType.STRING;
    };
  }

  private static SpannerType decimal(int precision, int scale) {
    return scale <= ColumnType.NUMERIC_SCALE && precision - scale <= ColumnType.NUMERIC_WHOLE_DIGITS
        ? SpannerType.NUMERIC
        : SpannerType.PG_NUMERIC;
  }
}
