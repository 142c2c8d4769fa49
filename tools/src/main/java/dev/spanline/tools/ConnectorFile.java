package dev.spanline.tools;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.spanline.common.sink.SinkGroups;
import dev.spanline.common.watermark.WatermarkSettings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigTransformer;
import org.apache.kafka.common.config.provider.ConfigProvider;
import org.apache.kafka.common.config.provider.DirectoryConfigProvider;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;

/**
 * A connector's settings.
 *
 * @param origin the file, or the name under which a cluster has it
 */
public record ConnectorFile(String origin, Map<String, String> settings) {
  private static final Pattern SECRET = Pattern.compile("\\$\\{\\w+:[^}]*}");

  /** From the body of {@code POST /connectors}, or its bare config, with secrets filled in. */
  public static ConnectorFile of(String origin, JsonNode json) {
    ConfigTransformer secrets = secrets();
    Map<String, String> settings = new TreeMap<>();
    for (Map.Entry<String, JsonNode> setting :
        (json.has("config") ? json.path("config") : json).properties()) {
      if (!setting.getValue().isNull()) {
        Map<String, String> one = Map.of(setting.getKey(), setting.getValue().asText());
        try {
          settings.putAll(secrets.transform(one).data());
        } catch (ConfigException onlyOnTheWorkers) {
          settings.putAll(one);
        }
      }
    }
    if (json.hasNonNull("name")) {
      settings.put("name", json.path("name").asText());
    }
    return new ConnectorFile(origin, settings);
  }

  /** The keys whose secrets this machine does not have. */
  public Set<String> unresolved() {
    return Maps.filterValues(settings, value -> SECRET.matcher(value).find()).keySet();
  }

  /** The setting's value; empty if the file has none. */
  public String get(String key) {
    return settings.getOrDefault(key, "").strip();
  }

  public String name() {
    return get("name");
  }

  public Routing routing() {
    return new Routing(this);
  }

  public List<String> list(String key) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(get(key));
  }

  /** Whether a BigQuery sink's settings give some table upserts. */
  public boolean writesCurrentState() {
    return Stream.of(get("write.mode"), get("write.mode.overrides"))
            .anyMatch(text -> text.matches("(?is)(.*=)?\\s*(current_state|both)\\b.*"))
        || !get("upsert.topics").isEmpty();
  }

  /** Whether a sink's settings have it read the topic. */
  public boolean reads(String topic) {
    return topic.matches(get("topics.regex")) || list("topics").contains(topic);
  }

  public boolean isSpanlineSource() {
    return get("connector.class").contains("SpannerChangeStream");
  }

  public boolean isDatastreamSource() {
    return get("connector.class").contains("DatastreamFiles");
  }

  public boolean isSpannerSink() {
    return get("connector.class").contains("SpannerShadowSink");
  }

  public boolean isBigQuerySink() {
    return get("connector.class").contains("BigQueryEvolvingSink");
  }

  public boolean isSink() {
    return isSpannerSink() || isBigQuerySink();
  }

  public boolean keepsWatermark() {
    return !get(WatermarkSettings.SOURCES).isEmpty();
  }

  /** The consumer group of a sink. */
  public String group() {
    return SinkGroups.ofSink(name(), get(SinkGroups.GROUP_KEY));
  }

  /** Not the settings, because they can hold credentials. */
  @Override
  public String toString() {
    return origin;
  }

  /**
   * Fills in such as {@code ${env:NAME}}, as a worker does that gives its providers these names.
   */
  private static ConfigTransformer secrets() {
    Map<String, ConfigProvider> providers =
        Map.of(
            "env",
            new EnvVarConfigProvider(),
            "file",
            new FileConfigProvider(),
            "directory",
            new DirectoryConfigProvider());
    providers.values().forEach(provider -> provider.configure(Map.of()));
    return new ConfigTransformer(providers);
  }
}
