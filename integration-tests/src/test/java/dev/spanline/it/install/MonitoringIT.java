package dev.spanline.it.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.spanline.it.Launch;
import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.Waiting;
import dev.spanline.sandbox.stack.Checkout;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.WorkerOptions;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitoringIT {
  private static final Path MONITORING = Checkout.root().resolve("monitoring");
  private static final Pattern SERIES = Pattern.compile("\\b(spanline|kafka_connect)_[a-z_]+");
  private static final Pattern ONE_ROW_WRITTEN =
      Pattern.compile("(?m)^spanline_rows_written_total\\{.*} 1\\.0$");

  @TempDir Path folder;

  @Test
  void aRunningWorkerExportsEverySeriesThatTheAlertsAndTheDashboardUseAndTheManualListsThemAll()
      throws IOException {
    String address = Loopback.address(Loopback.freePort());

    try (ConnectCluster cluster =
            TestEnvironment.get().startConnect(WorkerOptions.ONE_WORKER.withMetrics(address));
        BothPipelines pipelines = new BothPipelines().consistent()) {
      pipelines.followABucket(cluster);
      pipelines.carryARow(cluster);
      String page =
          Waiting.lastOf(
              Waiting.LIMIT,
              () -> scrape(address),
              text -> ONE_ROW_WRITTEN.matcher(text).results().count() == 2);

      assertThat(ONE_ROW_WRITTEN.matcher(page).results()).hasSize(2);
      assertThat(page).containsPattern("kafka_connect_task_status\\{.*status=\"running\"");
      assertThat(seriesIn(page))
          .containsAll(seriesIn(Files.readString(MONITORING.resolve("alerts.yml"))));
      assertThat(queries())
          .isNotEmpty()
          .allSatisfy(query -> assertThat(seriesIn(query)).isNotEmpty().isSubsetOf(seriesIn(page)));
      assertThat(Files.readString(Checkout.root().resolve("docs/reference/metrics.md")))
          .contains(
              seriesIn(page).stream()
                  .filter(series -> series.startsWith("spanline_"))
                  .map(MonitoringIT::asAttribute)
                  .toList());
    }
  }

  @Test
  void promtoolAcceptsTheAlertsAndTheyFireWhenTheyShould() {
    Launch.assumeInstalled(folder, "promtool");

    assertThat(
            Launch.bash(
                folder,
                "cd monitoring; promtool check rules alerts.yml; promtool test rules alerts-test.yml"))
        .contains("SUCCESS");
  }

  private static String asAttribute(String series) {
    return "`" + series.substring("spanline_".length()).replace('_', '-') + "`";
  }

  @Test
  void promtoolAcceptsTheDashboardsQueries() throws IOException {
    Launch.assumeInstalled(folder, "promtool");
    List<Map<String, String>> rules =
        queries().stream()
            .map(query -> Map.of("alert", "Query", "expr", query.replace("$__rate_interval", "1m")))
            .toList();
    Path file = folder.resolve("rules.json");
    new ObjectMapper()
        .writeValue(
            file.toFile(), Map.of("groups", List.of(Map.of("name", "dashboard", "rules", rules))));

    assertThat(Launch.bash(folder, "promtool check rules --lint=none " + file))
        .contains("SUCCESS: " + rules.size());
  }

  private static List<String> queries() throws IOException {
    return new ObjectMapper()
        .readTree(MONITORING.resolve("dashboard.json").toFile())
        .findValuesAsText("expr");
  }

  private static List<String> seriesIn(String text) {
    return SERIES.matcher(text).results().map(MatchResult::group).distinct().toList();
  }

  private static String scrape(String address) {
    try (InputStream in = URI.create("http://" + address + "/metrics").toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
