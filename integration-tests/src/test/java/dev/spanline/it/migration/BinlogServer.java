package dev.spanline.it.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.spanline.it.migration.Server.Product;
import dev.spanline.sandbox.process.ChildProcess;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.Resources;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** MariaDB from Debian's package, or MySQL from the folder that SPANLINE_MYSQL_HOME names. */
final class BinlogServer extends Server {
  private record Instance(ChildProcess process, String port) {
    Connection connect() throws SQLException {
      return DriverManager.getConnection(
          "jdbc:mariadb://" + Loopback.HOST + ":" + port + "/?allowPublicKeyRetrieval=true",
          "root",
          "");
    }

    boolean isReady() {
      try (Connection connection = connect()) {
        return connection.isValid(10);
      } catch (SQLException starting) {
        return false;
      }
    }

    String ask(String... statements) {
      try (Connection connection = connect()) {
        execute(connection, Arrays.copyOf(statements, statements.length - 1));
        return query(connection, statements[statements.length - 1]).get(0).get(0);
      } catch (SQLException e) {
        throw new AssertionError(e);
      }
    }
  }

  private final Resources resources = new Resources();
  private final boolean maria;
  private final boolean gtids;
  private Instance server;
  private Instance replica;

  BinlogServer(Product product, boolean gtids) {
    this.maria = product == Product.MARIADB;
    this.gtids = gtids;
    assumeTrue(
        Files.isExecutable(program()),
        maria
            ? "Install Debian's mariadb-server-core and mariadb-client-core."
            : "Set SPANLINE_MYSQL_HOME to MySQL's folder.");
    server = start(1);
    server.ask(
        "CREATE DATABASE shop CHARACTER SET utf8mb4",
        "CREATE USER debezium@'127.0.0.1' IDENTIFIED BY 'change-me'",
        "GRANT SELECT, RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT ON *.*"
            + " TO debezium@'127.0.0.1'",
        "GRANT INSERT, DELETE, LOCK TABLES ON shop.* TO debezium@'127.0.0.1'",
        "SELECT 1");
  }

  @Override
  String port() {
    return server.port();
  }

  @Override
  Connection connect() throws SQLException {
    Connection connection = server.connect();
    execute(connection, "USE shop", "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES'");
    return connection;
  }

  @Override
  void resetLog() {
    execute(maria ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS");
  }

  @Override
  void addReplica() {
    replica = start(2);
    replica.ask(
        (maria
                ? "CHANGE MASTER TO MASTER_HOST='%s', MASTER_PORT=%s, MASTER_USER='root', MASTER_USE_GTID=slave_pos"
                : "CHANGE REPLICATION SOURCE TO SOURCE_HOST='%s', SOURCE_PORT=%s, SOURCE_USER='root',"
                    + " SOURCE_AUTO_POSITION=1, GET_SOURCE_PUBLIC_KEY=1")
            .formatted(Loopback.HOST, server.port()),
        "START REPLICA",
        "SELECT 1");
  }

  @Override
  void promoteReplica() {
    String done = server.ask(maria ? "SELECT @@gtid_binlog_pos" : "SELECT @@gtid_executed");
    assertThat(
            replica.ask(
                (maria
                        ? "SELECT MASTER_GTID_WAIT('%s', 120)"
                        : "SELECT WAIT_FOR_EXECUTED_GTID_SET('%s', 120)")
                    .formatted(done)))
        .isEqualTo("0");
    replica.ask("STOP REPLICA", "RESET REPLICA ALL", "SELECT 1");
    server.process().close();
    server = replica;
  }

  @Override
  public void close() {
    resources.close();
  }

  private Instance start(int id) {
    Path folder = resources.temporaryFolder();
    Path log = folder.resolve("log");
    List<String> common =
        List.of(
            "--no-defaults",
            "--user=" + System.getProperty("user.name"),
            "--datadir=" + folder.resolve("data"),
            "--innodb-flush-log-at-trx-commit=0");
    new ChildProcess(
            "installer",
            log,
            maria
                ? command(
                    "mariadb-install-db",
                    common,
                    "--auth-root-authentication-method=normal",
                    "--skip-test-db",
                    "--force")
                : command(program(), common, "--initialize-insecure"))
        .awaitSuccess();
    String port = Integer.toString(Loopback.freePort());
    List<String> command =
        command(
            program(),
            common,
            "--bind-address=" + Loopback.HOST,
            "--port=" + port,
            "--socket=" + folder.resolve("socket"),
            "--server-id=" + id,
            "--log-bin=binlog",
            "--sync-binlog=0",
            "--default-time-zone=+00:00");
    command.addAll(
        maria
            ? List.of("--binlog-format=ROW", "--log-slave-updates")
            : List.of(
                "--mysqlx=OFF",
                "--enforce-gtid-consistency=ON",
                "--gtid-mode=" + (gtids ? "ON" : "OFF")));
    Instance instance =
        new Instance(resources.add(new ChildProcess("database", log, command)), port);
    instance.process().awaitReady(instance::isReady);
    return instance;
  }

  private Path program() {
    return maria
        ? Path.of("/usr/sbin/mariadbd")
        : Path.of(System.getenv().getOrDefault("SPANLINE_MYSQL_HOME", "/nowhere"), "bin", "mysqld");
  }

  private static List<String> command(Object program, List<String> common, String... more) {
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.addAll(common);
    command.addAll(List.of(more));
    return command;
  }
}
