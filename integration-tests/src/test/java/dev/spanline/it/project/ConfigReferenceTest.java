package dev.spanline.it.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import dev.spanline.bigquery.BigQueryEvolvingSinkConnector;
import dev.spanline.datastream.DatastreamFilesConnector;
import dev.spanline.sandbox.stack.Checkout;
import dev.spanline.sink.SpannerShadowSinkConnector;
import dev.spanline.source.SpannerChangeStreamConnector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.connect.connector.Connector;
import org.junit.jupiter.api.Test;

/** Generates {@code docs/reference/configuration.md}, and fails when the page has drifted. */
class ConfigReferenceTest {
  private static final String REWRITE =
      "mvn test -Dquick -Dtest=ConfigReferenceTest -Dspanline.rewrite";

  @Test
  void thePageSaysWhatTheDefinitionsSay() throws IOException {
    Path page = Checkout.root().resolve("docs/reference/configuration.md");
    Map<String, Connector> connectors =
        ImmutableMap.of(
            "Spanner source",
            new SpannerChangeStreamConnector(),
            "Datastream source",
            new DatastreamFilesConnector(),
            "BigQuery sink",
            new BigQueryEvolvingSinkConnector(),
            "Spanner sink",
            new SpannerShadowSinkConnector());
    Map<String, List<String>> owners = new LinkedHashMap<>();
    connectors.forEach(
        (title, connector) ->
            connector
                .config()
                .configKeys()
                .values()
                .forEach(
                    key -> owners.computeIfAbsent(row(key), row -> new ArrayList<>()).add(title)));
    Map<List<String>, String> tables = new LinkedHashMap<>();
    owners.forEach((row, titles) -> tables.merge(titles, row, String::concat));
    StringBuilder text =
        new StringBuilder(
            "# Configuration reference\n\nGenerated from the connectors' definitions by\n`"
                + REWRITE
                + "`.\n");
    tables.entrySet().stream()
        .sorted(Comparator.comparingInt(table -> -table.getKey().size()))
        .forEach(
            table -> text.append(heading(table.getKey(), connectors)).append(table.getValue()));
    String generated = text.toString();
    if (Boolean.getBoolean("spanline.rewrite")) {
      Files.writeString(page, generated);
    }

    assertThat(page).as("To bring the page up to date: " + REWRITE).hasContent(generated);
  }

  private static String heading(List<String> titles, Map<String, Connector> connectors) {
    String title =
        titles.size() == connectors.size() ? "All connectors" : String.join(", ", titles);
    String type =
        titles.size() > 1
            ? ""
            : "`connector.class` is `" + connectors.get(title).getClass().getName() + "`.\n\n";
    return "\n## "
        + title
        + "\n\n"
        + type
        + "| Key | Type | Default | Meaning |\n|---|---|---|---|\n";
  }

  private static String row(ConfigKey key) {
    assertThat(key.documentation).as(key.name).endsWith(".");
    return "| `%s` | %s | %s | %s |\n"
        .formatted(
            key.name,
            key.type.name().toLowerCase(Locale.ROOT),
            defaultOf(key),
            escaped(key.documentation + range(key)));
  }

  private static String defaultOf(ConfigKey key) {
    if (!key.hasDefault()) {
      return "required";
    }
    String text =
        key.defaultValue instanceof Password secret
            ? secret.value()
            : ConfigDef.convertToString(key.defaultValue, key.type);
    return text == null || text.isEmpty() ? "" : "`" + text + "`";
  }

  /** Kafka's validators for choices and ranges describe themselves in brackets. */
  private static String range(ConfigKey key) {
    String rule = String.valueOf(key.validator).replace("(case insensitive) ", "");
    return rule.startsWith("[") ? " Values: " + rule + "." : "";
  }

  private static String escaped(String text) {
    return text.replace("\\", "\\\\")
        .replace("|", "\\|")
        .replace("<", "\\<")
        .replace("*", "\\*")
        .replace("__", "\\_\\_");
  }
}
