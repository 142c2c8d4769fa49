package dev.spanline.it.sink;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.spanline.sandbox.process.ChildProcess;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.Resources;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A PostgreSQL server from Debian's package, with its own files and a loopback port. */
public final class Postgres implements AutoCloseable {
  private static final String USER = "postgres";

  private final Resources resources = new Resources();
  private final Path programs;
  private final Path folder;
  private final String port = Integer.toString(Loopback.freePort());

  public Postgres() throws IOException {
    this(null);
  }

  /** A standby of {@code primary}, if there is one. */
  public Postgres(Postgres primary) throws IOException {
    programs = programs();
    folder = resources.temporaryFolder();
    if (isRoot()) {
      Files.setOwner(
          folder,
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(USER));
    }
    String data = folder.resolve("data").toString();
    (primary == null
            ? run(
                "initdb",
                "-D",
                data,
                "-U",
                USER,
                "-A",
                "trust",
                "-E",
                "UTF8",
                "--no-locale",
                "--no-sync")
            : run(
                "pg_basebackup",
                "-D",
                data,
                "-h",
                Loopback.HOST,
                "-p",
                primary.port,
                "-U",
                USER,
                "-R",
                "-cfast",
                "--no-sync"))
        .awaitSuccess();
    ChildProcess server =
        run(
            "postgres",
            "-D" + data,
            "-h" + Loopback.HOST,
            "-p" + port,
            "--unix_socket_directories=",
            "--wal_level=logical",
            "--fsync=off");
    // Unlike a kill, a fast shutdown frees the server's shared memory.
    resources.add(
        () -> {
          server.signal("INT");
          server.awaitExit();
        });
    server.awaitReady(this::isReady);
  }

  /** Skips the test where the package is not installed. */
  static Path programs() {
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    Optional<Path> programs =
        Arrays.stream(versions == null ? new File[0] : versions)
            .map(version -> version.toPath().resolve("bin"))
            .filter(bin -> Files.exists(bin.resolve("initdb")))
            .max(Path::compareTo);
    assumeTrue(programs.isPresent(), "Install Debian's postgresql package.");
    return programs.orElseThrow();
  }

  ChildProcess pgbench(String... options) {
    List<String> arguments = new ArrayList<>(List.of("-h", Loopback.HOST, "-p", port, "-U", USER));
    arguments.addAll(List.of(options));
    return run("pgbench", arguments.toArray(String[]::new));
  }

  /** Debezium's settings for the given tables. Each run needs a {@code prefix} of its own. */
  Map<String, String> debezium(String prefix, String tables) {
    return new HashMap<>(
        Map.of(
            "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
            "database.hostname", Loopback.HOST,
            "database.port", port,
            "database.user", USER,
            "database.dbname", USER,
            "plugin.name", "pgoutput",
            "slot.name", prefix,
            "topic.prefix", prefix,
            "table.include.list", tables,
            "poll.interval.ms", "50"));
  }

  /** Each statement commits by itself. */
  void execute(String... statements) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** The first column of each row. */
  List<String> texts(String query) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<String> texts = new ArrayList<>();
      while (rows.next()) {
        texts.add(rows.getString(1));
      }
      return texts;
    }
  }

  @Override
  public void close() {
    resources.close();
  }

  private boolean isReady() {
    try (Connection connection = connect()) {
      return connection.isValid(10);
    } catch (SQLException starting) {
      return false;
    }
  }

  public String port() {
    return port;
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://" + Loopback.HOST + ":" + port + "/" + USER, USER, "");
  }

  /** PostgreSQL runs only without root's rights, so root uses the package's own account. */
  private ChildProcess run(String program, String... arguments) {
    List<String> command = new ArrayList<>();
    if (isRoot()) {
      command.addAll(List.of("setpriv", "--reuid=" + USER, "--regid=" + USER, "--clear-groups"));
    }
    command.add(programs.resolve(program).toString());
    command.addAll(List.of(arguments));
    return resources.add(new ChildProcess(program, folder.resolve(program + ".log"), command));
  }

  private static boolean isRoot() {
    return System.getProperty("user.name").equals("root");
  }
}
