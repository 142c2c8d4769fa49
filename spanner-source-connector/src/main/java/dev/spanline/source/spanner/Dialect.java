package dev.spanline.source.spanner;

import com.google.spanner.v1.TypeCode;
import dev.spanline.common.change.ColumnType;
import dev.spanline.source.spanner.Sql.Parameter;
import dev.spanline.source.time.Nanos;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Where Spanner's two dialects differ for the source. */
public enum Dialect {
  GOOGLE_SQL(""),
  POSTGRESQL("public");

  private static final Map<String, String> POSTGRESQL_CODES =
      Map.ofEntries(
          Map.entry("boolean", "BOOL"),
          Map.entry("bigint", "INT64"),
          Map.entry("real", "FLOAT32"),
          Map.entry("double precision", "FLOAT64"),
          Map.entry("numeric", "PG_NUMERIC"),
          Map.entry("character varying", "STRING"),
          Map.entry("text", "STRING"),
          Map.entry("bytea", "BYTES"),
          Map.entry("jsonb", "PG_JSONB"),
          Map.entry("oid", "PG_OID"),
          Map.entry("timestamp with time zone", "TIMESTAMP"),
          Map.entry("spanner.commit_timestamp", "TIMESTAMP"));

  private final String defaultSchema;

  Dialect(String defaultSchema) {
    this.defaultSchema = defaultSchema;
  }

  /**
   * The query for one partition, or for the list of partitions if the token is empty. It has no end
   * time, because a query that reaches its end looks the same as one that stops early.
   */
  public Sql streamQuery(String stream, String token, long start, Duration heartbeat) {
    String text =
        this == POSTGRESQL
            ? "SELECT * FROM \"spanner\".\"read_json_%s\"($1, NULL, $2, $3, NULL)"
            : "SELECT ChangeRecord FROM READ_%s(start_timestamp => @p1, end_timestamp => NULL, partition_token => @p2, heartbeat_milliseconds => @p3)";
    return new Sql(
        text.formatted(stream),
        List.of(
            new Parameter(TypeCode.TIMESTAMP, Nanos.text(start)),
            new Parameter(TypeCode.STRING, token.isEmpty() ? null : token),
            new Parameter(TypeCode.INT64, Long.toString(heartbeat.toMillis()))));
  }

  /** A statement with string parameters, written with GoogleSQL's {@code @p1}. */
  Sql statement(String text, String... values) {
    return new Sql(
        this == POSTGRESQL ? text.replace("@p", "$") : text,
        Arrays.stream(values).map(value -> new Parameter(TypeCode.STRING, value)).toList());
  }

  /** A table's name as change records spell it. */
  String qualify(String schema, String table) {
    return schema.equals(defaultSchema) ? table : schema + "." + table;
  }

  String schemaOf(String qualified) {
    int dot = qualified.indexOf('.');
    return dot < 0 ? defaultSchema : qualified.substring(0, dot);
  }

  /** Reads {@code spanner_type}, such as {@code ARRAY<STRING(36)>} or {@code real[] vector ...}. */
  ColumnType columnType(String declared) {
    if (this == POSTGRESQL) {
      String name = declared.replaceFirst("[(\\[].*", "").strip();
      String code = POSTGRESQL_CODES.getOrDefault(name, name.toUpperCase(Locale.ROOT));
      return new ColumnType(code, declared.contains("[]"));
    }
    boolean array = declared.startsWith("ARRAY<");
    String element = array ? declared.substring("ARRAY<".length()) : declared;
    return new ColumnType(element.replaceFirst("[(<>].*", ""), array);
  }
}
