package dev.spanline.it.migration;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A real database server, with a database or schema {@code shop} and a user {@code debezium}. */
abstract class Server implements AutoCloseable {
  /** The products, with the names of their samples and plugins. */
  enum Product {
    POSTGRES,
    MARIADB,
    MYSQL;

    String debezium() {
      return "debezium-" + name().toLowerCase(Locale.ROOT);
    }

    Server start(boolean gtids) throws IOException {
      return this == POSTGRES ? new PostgresServer() : new BinlogServer(this, gtids);
    }
  }

  abstract String port();

  /** With {@code shop} as its default. */
  abstract Connection connect() throws SQLException;

  /** Throws away the log, so that its reader has to start again. */
  abstract void resetLog();

  /** Call this before any table is made, if {@link #promoteReplica} is to follow. */
  abstract void addReplica() throws IOException;

  /** Lets the replica catch up, and puts it in the place of this server, which ends. */
  abstract void promoteReplica();

  @Override
  public abstract void close();

  /** In one session; each statement commits by itself unless it follows a BEGIN. */
  final void execute(String... statements) {
    try (Connection connection = connect()) {
      execute(connection, statements);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  final List<List<String>> query(String sql) {
    try (Connection connection = connect()) {
      return query(connection, sql);
    } catch (SQLException e) {
      throw new AssertionError(sql, e);
    }
  }

  static void execute(Connection connection, String... statements) {
    for (String sql : statements) {
      try (Statement statement = connection.createStatement()) {
        statement.setEscapeProcessing(false);
        statement.execute(sql);
      } catch (SQLException e) {
        throw new AssertionError(Ascii.truncate(sql, 2000, "..."), e);
      }
    }
  }

  static List<List<String>> query(Connection connection, String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        while (row.size() < result.getMetaData().getColumnCount()) {
          row.add(result.getString(row.size() + 1));
        }
        rows.add(row);
      }
    }
    return rows;
  }
}
