package dev.spanline.tools.jdbc;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import dev.spanline.sink.mapping.SourceTable;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the source database, and never writes to it. A failure is an IllegalStateException. */
public abstract sealed class JdbcDatabase implements AutoCloseable
    permits MySqlDatabase, PostgresDatabase {
  private static final int ROWS_PER_FETCH = 200;

  private final DebeziumFile connector;
  private @Nullable Connection connection;

  /** A foreign key whose action changes the child's rows. */
  public record ReferentialAction(String name, SourceTable parent, String action) {}

  /** Takes the row that a result is at. */
  interface RowReader {
    void read(ResultSet row) throws SQLException;
  }

  private interface Work {
    void run(Connection connection) throws SQLException;
  }

  JdbcDatabase(DebeziumFile connector) {
    this.connector = connector;
  }

  /** Connects at the first read, as the connector's own user. */
  public static JdbcDatabase of(DebeziumFile connector) {
    return connector.isPostgres() ? new PostgresDatabase(connector) : new MySqlDatabase(connector);
  }

  public DebeziumFile connector() {
    return connector;
  }

  abstract Connection connect(Properties login) throws SQLException;

  /** Every user table that the user can see, with its columns in order. */
  abstract Map<SourceTable, List<JdbcColumn>> columns();

  public abstract String quote(String name);

  /** How a query selects the column. */
  abstract String selected(JdbcColumn column);

  /** Null, text as {@link ValueKind} says, or a list of those. */
  abstract @Nullable Object value(JdbcColumn column, ResultSet row, int place) throws SQLException;

  public String quote(SourceTable table) {
    return quote(table.schema()) + "." + quote(table.name());
  }

  public List<JdbcTable> tables() {
    List<JdbcTable> tables = new ArrayList<>();
    columns()
        .forEach(
            (name, columns) -> {
              if (connector.captures(name)) {
                List<String> custom =
                    connector.customKey(name, columns.stream().map(JdbcColumn::name).toList());
                List<String> key = custom.isEmpty() ? key(name) : custom;
                tables.add(
                    new JdbcTable(
                        name,
                        columns.stream()
                            .filter(column -> connector.sends(name, column.name()))
                            .toList(),
                        key));
              }
            });
    return tables;
  }

  /** The column names of each table of the captured schemas, whatever the other lists say. */
  public Map<String, List<String>> everything() {
    Map<String, List<String>> all = new TreeMap<>();
    Maps.filterKeys(columns(), connector::capturesSchemaOf)
        .forEach(
            (table, columns) ->
                all.put(table.toString(), columns.stream().map(JdbcColumn::name).toList()));
    return all;
  }

  /** Streams the rows as they are at one moment. */
  public void scan(
      SourceTable table, List<JdbcColumn> columns, Consumer<List<@Nullable Object>> rows) {
    each(
        "SELECT "
            + columns.stream().map(this::selected).collect(joining(", "))
            + " FROM "
            + only(table),
        row -> {
          List<@Nullable Object> values = new ArrayList<>(columns.size());
          for (JdbcColumn column : columns) {
            values.add(value(column, row, values.size() + 1));
          }
          rows.accept(values);
        });
  }

  /**
   * The columns for which some row meets a condition, in which %s is the column. May read all rows.
   */
  public Stream<JdbcColumn> having(JdbcTable table, Stream<JdbcColumn> columns, String condition) {
    return columns.filter(
        column ->
            !texts(
                    "SELECT 1 FROM "
                        + only(table.name())
                        + " WHERE "
                        + condition.formatted(quote(column.name()))
                        + " LIMIT 1")
                .isEmpty());
  }

  /** The rows of a small result, in which NULL is empty. */
  public List<List<String>> texts(String query, String... parameters) {
    List<List<String>> rows = new ArrayList<>();
    each(
        query,
        row -> {
          List<String> cells = new ArrayList<>();
          while (cells.size() < row.getMetaData().getColumnCount()) {
            cells.add(Strings.nullToEmpty(row.getString(cells.size() + 1)));
          }
          rows.add(cells);
        },
        parameters);
    return rows;
  }

  public List<ReferentialAction> actionsOn(SourceTable child) {
    Set<ReferentialAction> actions = new LinkedHashSet<>();
    run(
        open -> {
          try (ResultSet keys =
              open.getMetaData().getImportedKeys(catalog(child), schema(child), child.name())) {
            while (keys.next()) {
              SourceTable parent =
                  new SourceTable(
                      keys.getString(connector.isPostgres() ? "PKTABLE_SCHEM" : "PKTABLE_CAT"),
                      keys.getString("PKTABLE_NAME"));
              for (String event : List.of("DELETE", "UPDATE")) {
                int rule = keys.getInt(event + "_RULE");
                if (rule == DatabaseMetaData.importedKeyCascade
                    || rule == DatabaseMetaData.importedKeySetNull) {
                  actions.add(
                      new ReferentialAction(
                          keys.getString("FK_NAME"),
                          parent,
                          "ON "
                              + event
                              + (rule == DatabaseMetaData.importedKeyCascade
                                  ? " CASCADE"
                                  : " SET NULL")));
                }
              }
            }
          }
        });
    return List.copyOf(actions);
  }

  @Override
  public void close() {
    if (connection != null) {
      run(Connection::close);
    }
  }

  /** A table without those that inherit from it. */
  String only(SourceTable table) {
    return quote(table);
  }

  String address(int usualPort) {
    return connector.file().get("database.hostname")
        + ":"
        + connector.mode("database.port", Integer.toString(usualPort));
  }

  /** Gives the driver the connector's {@code database.*} settings, by the driver's own names. */
  void pass(Properties login, Map<String, String> names) {
    names.forEach(
        (setting, property) -> {
          String value = connector.file().settings().get("database." + setting);
          if (value != null) {
            login.put(property, value);
          }
        });
  }

  /** Each query has a transaction of its own, so that none sees an earlier one's snapshot. */
  void each(String query, RowReader rows, String... parameters) {
    run(
        open -> {
          try (PreparedStatement statement = open.prepareStatement(query)) {
            for (int i = 0; i < parameters.length; i++) {
              statement.setString(i + 1, parameters[i]);
            }
            statement.setFetchSize(ROWS_PER_FETCH);
            try (ResultSet result = statement.executeQuery()) {
              while (result.next()) {
                rows.read(result);
              }
            }
          }
          open.rollback();
        });
  }

  static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  /** The primary key; without one, Debezium takes a unique index. */
  private List<String> key(SourceTable table) {
    SortedMap<Integer, String> key = new TreeMap<>();
    run(
        open -> {
          try (ResultSet parts =
              open.getMetaData().getPrimaryKeys(catalog(table), schema(table), table.name())) {
            while (parts.next()) {
              key.put(parts.getInt("KEY_SEQ"), parts.getString("COLUMN_NAME"));
            }
          }
        });
    return key.isEmpty() ? uniqueKey(table) : List.copyOf(key.values());
  }

  private List<String> uniqueKey(SourceTable table) {
    Map<String, List<String>> indexes = new LinkedHashMap<>();
    run(
        open -> {
          try (ResultSet parts =
              open.getMetaData()
                  .getIndexInfo(catalog(table), schema(table), table.name(), true, true)) {
            while (parts.next()) {
              indexes
                  .computeIfAbsent(parts.getString("INDEX_NAME"), unused -> new ArrayList<>())
                  .add(parts.getString("COLUMN_NAME"));
            }
          }
        });
    return indexes.values().stream()
        .filter(columns -> !columns.contains(null))
        .findFirst()
        .orElse(List.of());
  }

  private @Nullable String catalog(SourceTable table) {
    return connector.isPostgres() ? null : table.schema();
  }

  private @Nullable String schema(SourceTable table) {
    return connector.isPostgres() ? table.schema() : null;
  }

  private void run(Work work) {
    try {
      if (connection == null) {
        Properties login = new Properties();
        pass(login, Map.of("user", "user", "password", "password"));
        connection = connect(login);
        connection.setAutoCommit(false);
        connection.setReadOnly(true);
      }
      work.run(connection);
    } catch (SQLException e) {
      throw new IllegalStateException(
          "The database of " + connector.file() + " cannot be read: " + e.getMessage(), e);
    }
  }
}
