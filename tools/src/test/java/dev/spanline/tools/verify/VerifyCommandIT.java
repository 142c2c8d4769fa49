package dev.spanline.tools.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.cloud.spanner.Dialect;
import dev.spanline.sandbox.spanner.SpannerEmulator;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.tools.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two Spanner databases, with the test in the part of the connectors. */
class VerifyCommandIT {
  @TempDir Path folder;

  @AutoClose
  private final TestDatabase source =
      SpannerEmulator.shared()
          .createDatabase(
              "CREATE TABLE Users (Id INT64, Name STRING(MAX), Score NUMERIC, Secret STRING(MAX)) PRIMARY KEY (Id)",
              "CREATE TABLE Unread (Id INT64) PRIMARY KEY (Id)",
              "CREATE CHANGE STREAM changes FOR ALL");

  @AutoClose
  private final TestDatabase copy =
      SpannerEmulator.shared()
          .createDatabase(
              Dialect.POSTGRESQL,
              "CREATE TABLE people (id bigint PRIMARY KEY, full_name text, score numeric)");

  private final Map<String, String> sink = copy.settings();
  private final Map<String, String> moreOfTheSource = new HashMap<>();
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private Runnable whileWaiting = () -> {};

  @BeforeEach
  void fill() {
    sink.put("connector.class", "dev.spanline.sink.SpannerShadowSinkConnector");
    sink.put("topics", "db.Users");
    sink.put("mapping.table.overrides", "[{Users, People}]");
    sink.put("mapping.column.overrides", "[{Users.Name, Users.full_name}]");
    source.dml(
        "INSERT Users (Id, Name, Score, Secret) VALUES (1, 'Ann', 1.5, 's'), (2, NULL, 2, 's')");
    copy.dml("INSERT INTO people (id, full_name, score) VALUES (1, 'Ann', 1.50), (2, NULL, 2)");
  }

  @Test
  void anEqualCopyUnderOtherNamesNeedsNoWait() throws IOException {
    assertThat(verify()).as(err.toString()).isZero();
    assertThat(out.toString().lines())
        .containsExactly(
            "Not compared, since the sink does not read db.Unread: Unread",
            "Users -> people: 2 rows; 0 missing, 0 extra, 0 different; 0 were in flight, 0 kept changing",
            "  not compared, since generated or left out: Secret",
            "Tables compared: 1. Wrong rows: 0.");
    assertThat(err.toString()).isEmpty();
  }

  @Test
  void aRouterIsFollowedAndWhatTheStreamLacksIsNamed() throws IOException {
    source.ddl(
        "DROP CHANGE STREAM changes",
        "CREATE CHANGE STREAM changes FOR Users",
        "ALTER TABLE Users ADD COLUMN Twice INT64 AS (Id * 2) STORED");
    moreOfTheSource.putAll(
        Map.of(
            "transforms",
            "route",
            "transforms.route.type",
            "org.apache.kafka.connect.transforms.RegexRouter",
            "transforms.route.regex",
            "db\\.(.*)",
            "transforms.route.replacement",
            "cdc-$1"));
    sink.put("topics", "cdc-Users");

    assertThat(verify()).as(err.toString()).isZero();
    assertThat(out.toString())
        .contains(
            "the source does not publish: Unread",
            "generated or left out: Secret, Twice",
            "Tables compared: 1.");
    assertThat(err.toString()).isEmpty();
  }

  @Test
  void wrongRowsAreListedAndThoseInFlightAreNot() throws IOException {
    source.dml("INSERT Users (Id) VALUES (3), (5), (6)");
    copy.dml(
        "UPDATE people SET full_name = 'NULL' WHERE id = 2", "INSERT INTO people (id) VALUES (4)");
    whileWaiting =
        () -> {
          copy.dml("INSERT INTO people (id) VALUES (5) ON CONFLICT (id) DO NOTHING");
          source.dml("UPDATE Users SET Score = IFNULL(Score, 0) + 1 WHERE Id = 6");
        };

    assertThat(verify()).as(err.toString()).isOne();
    assertThat(out.toString().lines())
        .containsExactly(
            "Not compared, since the sink does not read db.Unread: Unread",
            "Users -> people: 5 rows; 1 missing, 1 extra, 1 different; 1 were in flight, 1 kept changing",
            "  not compared, since generated or left out: Secret",
            "  different (2) in Name",
            "  missing   (3)",
            "  extra     (4)",
            "  changing  (6)",
            "Tables compared: 1. Wrong rows: 3.");
    assertThat(folder.resolve("work")).isEmptyDirectory();
  }

  @Test
  void aRepairWritesMissingAndDifferentRowsAndDeletesExtraOnes() throws IOException {
    source.dml("INSERT Users (Id, Score) VALUES (3, 0.25)");
    copy.dml(
        "UPDATE people SET full_name = 'x' WHERE id = 2", "INSERT INTO people (id) VALUES (4)");

    assertThat(verify("--repair")).as(err.toString()).isZero();
    assertThat(copy.query("SELECT id, full_name, score FROM people ORDER BY id"))
        .map(row -> row.values().toString())
        .containsExactly("[1, Ann, 1.50]", "[2, null, 2]", "[3, null, 0.25]");
  }

  @Test
  void aCopyThatOtherTablesShareIsNotRepaired() throws IOException {
    copy.dml("INSERT INTO people (id) VALUES (4)");
    sink.putAll(
        Map.of(
            "topics",
            "db.Users,db.Unread",
            "mapping.table.overrides",
            "[{Users, People}, {Unread, People}]"));

    assertThat(verify("--repair", "--tables", "Users")).isOne();
    assertThat(err.toString()).contains("rows of other tables");
    assertThat(copy.query("SELECT id FROM people")).hasSize(3);
  }

  @Test
  void aMissingTableMissesEveryRowAndTheListIsCut() throws IOException {
    sink.remove("mapping.table.overrides");

    assertThat(verify("--max-listed", "1")).isOne();
    assertThat(out.toString())
        .contains("2 missing", "missing   (1)", "and 1 more")
        .doesNotContain("(2)");
  }

  @Test
  void nothingComparedIsNeverASuccess() throws IOException {
    assertThat(verify("--tables", "Userz")).isEqualTo(2);
    assertThat(err.toString()).contains("No table is left", "[Unread, Users]");

    sink.put("spanner.database.id", "absent");
    assertThat(verify()).isEqualTo(3);
    assertThat(err.toString()).contains("Cannot compare", "absent");

    sink.putAll(Map.of("connector.class", "BigQueryEvolvingSink", "bigquery.dataset", "d"));
    assertThat(verify()).isEqualTo(2);
    assertThat(err.toString()).contains("write.mode=current_state");
  }

  private int verify(String... options) throws IOException {
    Map<String, String> settings = source.settings();
    settings.put("connector.class", "dev.spanline.source.SpannerChangeStreamConnector");
    settings.put("spanner.change.stream", "changes");
    settings.put("topic.prefix", "db");
    settings.put("column.exclude.list", "Users.Secret");
    settings.putAll(moreOfTheSource);
    List<String> arguments =
        new ArrayList<>(List.of("verify", file("source", settings), file("sink", sink)));
    arguments.addAll(
        List.of(
            "--settle-seconds",
            "0",
            "--work-dir",
            Files.createDirectories(folder.resolve("work")).toString()));
    arguments.addAll(List.of(options));
    PrintWriter watched =
        new PrintWriter(err) {
          @Override
          public void println(String line) {
            super.println(line);
            if (line.contains("Waiting")) {
              whileWaiting.run();
            }
          }
        };
    return Main.commandLine()
        .setOut(new PrintWriter(out))
        .setErr(watched)
        .execute(arguments.toArray(String[]::new));
  }

  private String file(String name, Map<String, String> settings) throws IOException {
    Path file = folder.resolve(name + ".json");
    new ObjectMapper().writeValue(file.toFile(), Map.of("name", name, "config", settings));
    return file.toString();
  }
}
