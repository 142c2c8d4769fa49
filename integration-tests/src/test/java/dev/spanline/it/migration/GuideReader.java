package dev.spanline.it.migration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.spanline.sandbox.demo.SampleConfig;
import dev.spanline.sandbox.process.ChildProcess;
import dev.spanline.sandbox.process.Waiting;
import dev.spanline.sandbox.stack.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Someone who pastes the manual's commands into one shell, with the local stack's addresses. */
final class GuideReader {
  private static final Pattern BLOCK =
      Pattern.compile("(?ms)^(?: *<!-- (skip|until): ([^\\n]*) -->\\n)? *```sh\\n(.*?)^ *```");

  /** The real one needs Google's discovery service. */
  private static final String BQ =
      """
      bq() {
        local api=http://$BIGQUERY/bigquery/v2/projects/my-project
        if [ "$1" = mk ]; then jq -n --arg id "$3" '{datasetReference: {projectId: "my-project", datasetId: $id}}' | curl -sS --fail-with-body -d @- $api/datasets
        else jq -n --arg sql "$3" '{query: $sql, useLegacySql: false}' | curl -sS --fail-with-body -d @- $api/queries; fi
      }
      """;

  private final Path folder;
  private final Path scratch;
  private final Map<String, String> addresses = new HashMap<>();
  private UnaryOperator<Map<String, String>> edit = settings -> settings;

  GuideReader(Path folder, Path scratch, Map<String, String> environment) throws IOException {
    this.folder = folder;
    this.scratch = scratch;
    StringBuilder shell = new StringBuilder(BQ);
    environment.forEach((name, value) -> shell.append("export " + name + "='" + value + "'\n"));
    Files.writeString(scratch.resolve("shell"), shell);
  }

  void types(String actual, String forWritten) {
    addresses.put(forWritten, actual);
  }

  /** What the reader changes in each connector's file, before the next command. */
  void edits(UnaryOperator<Map<String, String>> change) {
    edit = change;
  }

  /**
   * Runs the blocks from one heading up to another, or with null to the end. Gives their output.
   */
  String follow(String page, String from, String until) throws IOException {
    String text = Files.readString(Checkout.root().resolve("docs").resolve(page));
    assertThat(text).contains(from, Objects.toString(until, ""));
    String part =
        text.substring(text.indexOf(from), until == null ? text.length() : text.indexOf(until));
    StringBuilder output = new StringBuilder();
    for (MatchResult block :
        BLOCK.matcher(part).results().filter(one -> !"skip".equals(one.group(1))).toList()) {
      editFiles();
      output.append(paste(block.group(3), block.group(2)));
    }
    assertThat(output).as("What %s prints", page).isNotEmpty();
    return output.toString();
  }

  private String paste(String commands, String awaited) {
    String script = commands;
    for (Map.Entry<String, String> address : addresses.entrySet()) {
      script = script.replace(address.getKey(), address.getValue());
    }
    String whole =
        "cd '%s'; . '%s/shell'; set -e -o pipefail\n%s\n{ export -p; declare -f; } > '%2$s/shell'; echo; echo Done."
            .formatted(folder, scratch, script);
    Predicate<String> good =
        output -> output.endsWith("Done.\n") && output.contains(Objects.toString(awaited, ""));
    String output =
        Waiting.lastOf(awaited == null ? Duration.ZERO : Waiting.LIMIT, () -> run(whole), good);
    assertThat(output)
        .as(commands)
        .matches(good, "succeeds, and prints " + awaited)
        .doesNotContain("Exception", "SLF4J");
    return output;
  }

  private String run(String script) {
    try (ChildProcess shell =
        new ChildProcess(
            "shell", scratch.resolve(UUID.randomUUID() + ".log"), List.of("bash", "-c", script))) {
      shell.awaitExit();
      return shell.log();
    }
  }

  private void editFiles() throws IOException {
    ObjectMapper json = new ObjectMapper();
    for (Path file : Checkout.list(folder, "*.json")) {
      SampleConfig connector = json.readValue(file.toFile(), SampleConfig.class);
      json.writeValue(
          file.toFile(), new SampleConfig(connector.name(), edit.apply(connector.config())));
    }
  }
}
