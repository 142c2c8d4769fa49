package dev.spanline.it.migration;

import dev.spanline.it.sink.Postgres;
import dev.spanline.sandbox.process.Waiting;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;

final class PostgresServer extends Server {
  private Postgres server = new Postgres();
  private Postgres replica;

  PostgresServer() throws IOException {
    execute(
        "CREATE SCHEMA shop",
        "CREATE USER debezium SUPERUSER",
        "CREATE TYPE shop.mood AS ENUM ('low', 'high')");
  }

  @Override
  String port() {
    return server.port();
  }

  @Override
  Connection connect() throws SQLException {
    Connection connection = server.connect();
    execute(connection, "SET search_path = shop", "SET TimeZone = 'UTC'");
    return connection;
  }

  @Override
  void resetLog() {
    Waiting.until(
        "the slot to be free",
        () -> query("SELECT 1 FROM pg_replication_slots WHERE active").isEmpty());
    execute("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
  }

  @Override
  void addReplica() throws IOException {
    replica = new Postgres(server);
  }

  @Override
  void promoteReplica() {
    Waiting.until(
        "the standby",
        () ->
            !query(
                    "SELECT 1 FROM pg_stat_replication WHERE application_name = 'walreceiver'"
                        + " AND replay_lsn = pg_current_wal_lsn()")
                .isEmpty());
    server.close();
    server = replica;
    execute("SELECT pg_promote()");
  }

  @Override
  public void close() {
    if (replica != null) {
      replica.close();
    }
    server.close();
  }
}
