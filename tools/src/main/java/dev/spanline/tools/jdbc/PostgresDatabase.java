package dev.spanline.tools.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.spanline.common.cdc.Infinity;
import dev.spanline.common.spanner.SqlDialect;
import dev.spanline.sink.mapping.SourceTable;
import java.math.BigInteger;
import java.net.URLEncoder;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL. */
final class PostgresDatabase extends JdbcDatabase {
  /** Looks through a domain to its base type, and through an array to its elements. */
  private static final String COLUMNS =
      """
      SELECT nspname, relname, attname, CASE e.typtype WHEN 'e' THEN 'enum' ELSE e.typname END,
        b.typcategory = 'A', CASE d.typtype WHEN 'd' THEN d.typtypmod ELSE atttypmod END,
        NOT attnotnull, atthasdef, attgenerated <> '', attstorage <> 'p'
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
        JOIN pg_type d ON d.oid = atttypid
        JOIN pg_type b ON b.oid = CASE d.typtype WHEN 'd' THEN d.typbasetype ELSE d.oid END
        JOIN pg_type e ON e.oid = CASE b.typcategory WHEN 'A' THEN b.typelem ELSE b.oid END
      WHERE nspname !~ '^(pg_|information_schema$)' AND (%s)
      ORDER BY 1, 2, attnum""";

  private final boolean byRoot;

  PostgresDatabase(DebeziumFile connector) {
    super(connector);
    this.byRoot = connector.mode("publish.via.partition.root", "false").equals("true");
  }

  @Override
  Connection connect(Properties login) throws SQLException {
    pass(
        login,
        Stream.of("sslmode", "sslcert", "sslkey", "sslpassword", "sslrootcert")
            .collect(toMap(name -> name, name -> name)));
    login.put("prepareThreshold", "0");
    Connection connection =
        DriverManager.getConnection(
            "jdbc:postgresql://"
                + address(5432)
                + "/"
                + URLEncoder.encode(connector().file().get("database.dbname"), UTF_8),
            login);
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "SET TimeZone = 'UTC'; SET bytea_output = 'hex'; SET extra_float_digits = 3");
      // The log has the rows that a policy hides, so a query that would miss some must fail.
      statement.execute("SET row_security = off");
    }
    return connection;
  }

  @Override
  Map<SourceTable, List<JdbcColumn>> columns() {
    Map<SourceTable, List<JdbcColumn>> tables = new LinkedHashMap<>();
    each(
        COLUMNS.formatted(
            byRoot ? "relkind IN ('r', 'p') AND NOT relispartition" : "relkind = 'r'"),
        row -> {
          String type = row.getString(4);
          int modifier = row.getInt(6);
          ValueKind kind = kind(type, modifier);
          boolean array = row.getBoolean(5);
          // The modifier of a text or a numeric counts a header of four bytes.
          int sizes = Math.max(0, modifier - 4);
          int size =
              switch (kind) {
                case DECIMAL -> sizes >> 16;
                case TEXT -> sizes;
                case BITS -> Math.max(0, modifier);
                default -> 0;
              };
          int scale =
              switch (kind) {
                case DECIMAL -> sizes & 0xFFFF;
                case TIMESTAMP, TIME -> modifier < 0 ? 6 : modifier;
                default -> 0;
              };
          // A row is compressed or moved out only if it passes 2 kB, but then any value may be.
          boolean large =
              row.getBoolean(10) && (array || size == 0 || size > 24) && kind != ValueKind.DECIMAL;
          tables
              .computeIfAbsent(
                  new SourceTable(row.getString(1), row.getString(2)), unused -> new ArrayList<>())
              .add(
                  new JdbcColumn(
                      row.getString(3),
                      type,
                      kind,
                      array,
                      size,
                      scale,
                      row.getBoolean(7),
                      row.getBoolean(8),
                      row.getBoolean(9),
                      large));
        });
    return tables;
  }

  private static ValueKind kind(String type, int modifier) {
    return switch (type) {
      case "bool" -> ValueKind.BOOLEAN;
      case "int2", "int4", "int8", "oid" -> ValueKind.INTEGER;
      case "numeric" -> ValueKind.DECIMAL;
      case "float4" -> ValueKind.FLOAT;
      case "float8" -> ValueKind.DOUBLE;
      case "bit", "varbit" -> modifier == 1 ? ValueKind.BOOLEAN : ValueKind.BITS;
      case "text",
          "varchar",
          "bpchar",
          "citext",
          "enum",
          "uuid",
          "xml",
          "ltree",
          "inet",
          "cidr",
          "macaddr",
          "macaddr8",
          "int4range",
          "int8range",
          "numrange",
          "daterange",
          "tsrange" ->
          ValueKind.TEXT;
      case "bytea" -> ValueKind.BYTES;
      case "json", "jsonb" -> ValueKind.JSON;
      case "date" -> ValueKind.DATE;
      case "timestamp", "timestamptz" -> ValueKind.TIMESTAMP;
      case "time" -> ValueKind.TIME;
      default -> ValueKind.OTHER;
    };
  }

  @Override
  public String quote(String name) {
    return SqlDialect.POSTGRESQL.quote(name);
  }

  @Override
  String only(SourceTable table) {
    return (byRoot ? "" : "ONLY ") + quote(table);
  }

  @Override
  String selected(JdbcColumn column) {
    return quote(column.name());
  }

  @Override
  @Nullable Object value(JdbcColumn column, ResultSet row, int place) throws SQLException {
    if (!column.array()) {
      return spell(column, row.getString(place));
    }
    Array array = row.getArray(place);
    if (array == null) {
      return null;
    }
    List<@Nullable Object> values = new ArrayList<>();
    try (ResultSet elements = array.getResultSet()) {
      while (elements.next()) {
        String text = elements.getString(2);
        // An inner array is left as it is, and so differs from whatever the copy has.
        values.add(
            text != null && text.startsWith("{") && column.kind() != ValueKind.JSON
                ? text
                : spell(column, text));
      }
    }
    return values;
  }

  private static @Nullable String spell(JdbcColumn column, @Nullable String text) {
    if (text == null) {
      return null;
    }
    return switch (column.kind()) {
      case BOOLEAN -> Boolean.toString(text.equals("t") || text.equals("1"));
      case BYTES -> base64(HexFormat.of().parseHex(text, 2, text.length()));
      case BITS -> {
        byte[] signed =
            new BigInteger("1" + "0".repeat(Math.floorMod(-text.length(), 8)) + text, 2)
                .toByteArray();
        yield base64(Arrays.copyOfRange(signed, 1, signed.length));
      }
      case TIMESTAMP ->
          Infinity.ofText(text) != null
              ? text
              : text.replaceFirst(" ", "T").replace("+00", "") + "Z";
      default -> text;
    };
  }
}
