package dev.spanline.it.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.TableId;
import com.google.cloud.bigquery.TableInfo;
import dev.spanline.it.Launch;
import dev.spanline.sandbox.process.ChildProcess;
import dev.spanline.sandbox.process.JsonHttp;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.Waiting;
import dev.spanline.sandbox.stack.BigQueryProject;
import dev.spanline.sandbox.stack.Checkout;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SandboxCommandsIT {
  @TempDir Path folder;

  @Test
  void demoPassesItsChecksAndLeavesNoFiles() {
    try (ChildProcess demo = Launch.spanline(folder, "demo", "--schema-delay-seconds", "3")) {
      demo.awaitSuccess();

      assertThat(demo.log())
          .contains("gold", "In the views: [1 and 1, 2 and 2]", "shadow_accounts", "checks passed");
      assertThat(folder.resolve("tmp")).isEmptyDirectory();
    }
  }

  @Test
  void whatUpSuggestsWorksAndCtrlCEndsEverything() {
    try (ChildProcess up =
        Launch.spanline(
            folder,
            "up",
            "--schema-delay-seconds",
            "1",
            "--plugin",
            Checkout.runtime("debezium-postgres").toString())) {
      up.awaitReady(() -> up.log().contains("The stack is ready"));
      List<ProcessHandle> programs = up.handle().descendants().toList();
      List<String> suggestions = up.log().lines().filter(line -> line.startsWith("  ")).toList();

      assertThat(Launch.bash(folder, String.join("\n", suggestions)))
          .contains("\"name\":\"spanner-source\"");
      // The rest can be repeated until the connectors have done their work.
      String again =
          suggestions.stream()
              .filter(line -> !line.contains("/connectors") && !line.contains("accounts.jsonl"))
              .collect(Collectors.joining("\n"));
      Waiting.until(
          "rows in Spanner and BigQuery",
          () -> {
            String output = Launch.bash(folder, again);
            return output.contains("99.95") && output.contains("{\"v\":\"Acme\"}");
          });

      String connect = up.log().replaceFirst("(?s).*\nConnect +(\\S+).*", "$1");
      assertThat(
              JsonHttp.call("GET", connect + "/connector-plugins", null).bodyOrThrow().toString())
          .contains("PostgresConnector");
      assertThat(Launch.bash(folder, again + "\nstatus")).contains("0 files waiting", "Healthy.");

      programs.stream()
          .filter(program -> program.info().command().orElse("").endsWith("emulator_main"))
          .forEach(ProcessHandle::destroy);
      up.awaitReady(() -> up.log().matches("(?s).*The Spanner emulator at \\S+ has died.*"));

      // The JVM takes TERM as it takes Ctrl-C, whose signal a CI job may have been told to ignore.
      up.signal("TERM");
      up.awaitExit();
      assertThat(up.log()).doesNotContain("Exception");
      assertThat(programs).hasSizeGreaterThanOrEqualTo(2);
      Waiting.until(
          "its programs to end", () -> programs.stream().noneMatch(ProcessHandle::isAlive));
      assertThat(folder.resolve("tmp")).isEmptyDirectory();
    }
  }

  @Test
  void noProgramOutlivesAKilledLauncher() {
    try (ChildProcess up = Launch.spanline(folder, "up")) {
      up.awaitReady(
          () ->
              up.handle()
                  .descendants()
                  .anyMatch(
                      child -> child.info().commandLine().orElse("").contains("kafka.Kafka")));
      List<ProcessHandle> programs = up.handle().descendants().toList();

      up.handle().destroyForcibly();

      assertThat(
              Waiting.within(
                  Waiting.LIMIT, () -> programs.stream().noneMatch(ProcessHandle::isAlive)))
          .isTrue();
    }
  }

  @Test
  void bigQueryServesOnTheGivenPortsAndASecondOneSaysWhyItCannot() {
    int rest = Loopback.freePort();
    int grpc = Loopback.freePort();
    String[] command = {
      "bigquery", "--rest-port", "" + rest, "--grpc-port", "" + grpc, "--schema-delay-seconds", "0"
    };
    try (ChildProcess first = Launch.spanline(folder, command)) {
      first.awaitReady(() -> first.log().contains("is ready"));
      BigQueryProject project = BigQueryProject.onStandIn(rest, grpc);
      Schema schema = Schema.of(Field.of("n", StandardSQLTypeName.INT64));
      project
          .client()
          .create(
              TableInfo.of(
                  TableId.of(project.createDataset("d"), "t"), StandardTableDefinition.of(schema)));

      assertThat(project.schema("d", "t").orElseThrow().getFields())
          .map(Field::getName)
          .containsExactly("n");
      assertThat(project.rows("d", "t")).isEmpty();
      assertThat(Loopback.isListening(grpc)).isTrue();
      try (ChildProcess second = Launch.spanline(folder, command)) {
        assertThat(second.awaitExit()).isOne();
        assertThat(second.log()).contains("cannot listen").doesNotContain("Exception");
      }
    }
  }

  @Test
  void anUnknownCommandGetsTheUsage() {
    try (ChildProcess launcher = Launch.spanline(folder, "dmeo")) {
      assertThat(launcher.awaitExit()).isEqualTo(2);
      assertThat(launcher.log()).contains("There is no command 'dmeo'", "demo");
    }
  }
}
