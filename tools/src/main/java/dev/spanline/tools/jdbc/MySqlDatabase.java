package dev.spanline.tools.jdbc;

import dev.spanline.sink.mapping.SourceTable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** MySQL or MariaDB. */
final class MySqlDatabase extends JdbcDatabase {
  private static final String COLUMNS =
      """
      SELECT c.table_schema, c.table_name, column_name, data_type, column_type,
        COALESCE(character_maximum_length, numeric_precision, 0),
        COALESCE(numeric_scale, datetime_precision, 0), is_nullable = 'YES',
        COALESCE(column_default, 'NULL') <> 'NULL', COALESCE(generation_expression, '') <> ''
      FROM information_schema.columns c JOIN information_schema.tables t
        ON BINARY t.table_schema = BINARY c.table_schema
        AND BINARY t.table_name = BINARY c.table_name
      WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
        AND c.table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')
      ORDER BY 1, 2, ordinal_position""";

  MySqlDatabase(DebeziumFile connector) {
    super(connector);
  }

  @Override
  Connection connect(Properties login) throws SQLException {
    pass(
        login,
        Map.of(
            "ssl.truststore",
            "trustStore",
            "ssl.truststore.password",
            "trustStorePassword",
            "ssl.keystore",
            "keyStore",
            "ssl.keystore.password",
            "keyStorePassword"));
    // A scan pauses while its rows are written to disk, and TIMESTAMPs are read in UTC.
    login.put("initSql", "SET time_zone = '+00:00', net_write_timeout = 600");
    String url = "jdbc:mariadb://" + address(3306) + "/";
    String mode = connector().mode("database.ssl.mode", "preferred");
    login.put(
        "sslMode",
        switch (mode) {
          case "disabled" -> "disable";
          case "preferred", "required" -> "trust";
          case "verify_identity" -> "verify-full";
          default -> mode.replace('_', '-');
        });
    login.put("allowPublicKeyRetrieval", Boolean.toString(mode.startsWith("disable")));
    try {
      return DriverManager.getConnection(url, login);
    } catch (SQLException e) {
      if (!mode.equals("preferred")
          || !String.valueOf(e.getMessage()).contains("ssl not enabled")) {
        throw e;
      }
      login.put("sslMode", "disable");
      return DriverManager.getConnection(url, login);
    }
  }

  @Override
  Map<SourceTable, List<JdbcColumn>> columns() {
    Map<SourceTable, List<JdbcColumn>> tables = new LinkedHashMap<>();
    each(
        COLUMNS,
        row -> {
          String type = row.getString(4);
          tables
              .computeIfAbsent(
                  new SourceTable(row.getString(1), row.getString(2)), unused -> new ArrayList<>())
              .add(
                  new JdbcColumn(
                      row.getString(3),
                      type,
                      kind(type, row.getString(5)),
                      false,
                      row.getLong(6),
                      row.getInt(7),
                      row.getBoolean(8),
                      row.getBoolean(9),
                      row.getBoolean(10),
                      type.matches(".*(text|blob)|json")));
        });
    return tables;
  }

  private static ValueKind kind(String type, String declared) {
    return switch (type) {
      case "tinyint", "smallint", "mediumint", "int", "year" -> ValueKind.INTEGER;
      case "bigint" -> declared.contains("unsigned") ? ValueKind.UNSIGNED : ValueKind.INTEGER;
      case "decimal" -> ValueKind.DECIMAL;
      case "float" -> ValueKind.FLOAT;
      case "double" -> ValueKind.DOUBLE;
      case "bit" -> declared.equals("bit(1)") ? ValueKind.BOOLEAN : ValueKind.BITS;
      case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum" ->
          ValueKind.TEXT;
      case "set" -> ValueKind.SET;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> ValueKind.BYTES;
      case "json" -> ValueKind.JSON;
      case "date" -> ValueKind.DATE;
      case "datetime", "timestamp" -> ValueKind.TIMESTAMP;
      case "time" -> ValueKind.TIME;
      default -> ValueKind.OTHER;
    };
  }

  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  /** The server prints only six digits of a FLOAT, and the driver would hide a zero date. */
  @Override
  String selected(JdbcColumn column) {
    String name = quote(column.name());
    return switch (column.kind()) {
      case FLOAT -> name + " * 1e0";
      case BOOLEAN -> "ELT(" + name + " + 1, 'false', 'true')";
      case INTEGER, UNSIGNED, DECIMAL -> name + " + 0";
      case DATE, TIME -> "CAST(" + name + " AS CHAR)";
      case TIMESTAMP -> "CONCAT(REPLACE(" + name + ", ' ', 'T'), 'Z')";
      default -> name;
    };
  }

  @Override
  @Nullable Object value(JdbcColumn column, ResultSet row, int place) throws SQLException {
    if (column.kind() == ValueKind.BYTES || column.kind() == ValueKind.BITS) {
      byte[] bytes = row.getBytes(place);
      return bytes == null ? null : base64(bytes);
    }
    String text = row.getString(place);
    return text != null && column.kind() == ValueKind.FLOAT
        ? Float.toString((float) Double.parseDouble(text))
        : text;
  }
}
