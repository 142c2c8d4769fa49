package dev.spanline.it.project;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.bigquery.BigQueryEvolvingSinkConnector;
import dev.spanline.datastream.DatastreamFilesConnector;
import dev.spanline.sandbox.stack.Checkout;
import dev.spanline.sink.SpannerShadowSinkConnector;
import dev.spanline.source.SpannerChangeStreamConnector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.connect.connector.Connector;
import org.junit.jupiter.api.Test;

/** Generates {@code docs/configuration.md}, and fails when the page has drifted. */
class ConfigReferenceTest {
  private static final String REWRITE =
      "mvn test -Dquick -Dtest=ConfigReferenceTest -Dspanline.rewrite";

  @Test
  void thePageSaysWhatTheDefinitionsSay() throws IOException {
    Path page = Checkout.root().resolve("docs/configuration.md");
    String generated =
        "# Configuration reference\n\nGenerated from the connectors' definitions by\n`"
            + REWRITE
            + "`.\n"
            + section("Spanner source", new SpannerChangeStreamConnector())
            + section("BigQuery sink", new BigQueryEvolvingSinkConnector())
            + section("Spanner sink", new SpannerShadowSinkConnector())
            + section("Datastream source", new DatastreamFilesConnector());
    if (Boolean.getBoolean("spanline.rewrite")) {
      Files.writeString(page, generated);
    }

    assertThat(page).as("To bring the page up to date: " + REWRITE).hasContent(generated);
  }

  private static String section(String title, Connector connector) {
    StringBuilder text =
        new StringBuilder(
            "\n## "
                + title
                + "\n\n`connector.class` is `"
                + connector.getClass().getName()
                + "`.\n\n");
    text.append("| Key | Type | Default | Meaning |\n|---|---|---|---|\n");
    for (ConfigKey key : connector.config().configKeys().values()) {
      assertThat(key.documentation).as(key.name).endsWith(".");
      text.append(
          "| `%s` | %s | %s | %s |\n"
              .formatted(
                  key.name,
                  key.type.name().toLowerCase(Locale.ROOT),
                  defaultOf(key),
                  escaped(key.documentation + range(key))));
    }
    return text.toString();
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
