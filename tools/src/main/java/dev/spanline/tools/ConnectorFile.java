package dev.spanline.tools;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigTransformer;
import org.apache.kafka.common.config.provider.ConfigProvider;
import org.apache.kafka.common.config.provider.DirectoryConfigProvider;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A connector's JSON: the body of {@code POST /connectors}, or its bare config. */
public record ConnectorFile(Path path, Map<String, String> settings) {
  /** The setting's value; empty if the file has none. */
  public String get(String key) {
    return settings.getOrDefault(key, "").strip();
  }

  public String name() {
    return get("name");
  }

  /** The start of each transform's keys, such as {@code transforms.route.}, in their order. */
  public List<String> transforms() {
    return list("transforms").stream().map(name -> "transforms." + name + ".").toList();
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

  /** The path alone, because settings can hold credentials. */
  @Override
  public String toString() {
    return path.toString();
  }

  /** Makes a file that is no connector a usage error. */
  public static final class Reader implements ITypeConverter<ConnectorFile> {
    @Override
    public ConnectorFile convert(String file) {
      Path path = Path.of(file);
      JsonNode root = parse(path);
      Map<String, String> settings = new TreeMap<>();
      for (Map.Entry<String, JsonNode> setting :
          (root.has("config") ? root.path("config") : root).properties()) {
        if (!setting.getValue().isNull()) {
          settings.put(setting.getKey(), setting.getValue().asText());
        }
      }
      if (root.hasNonNull("name")) {
        settings.put("name", root.path("name").asText());
      }
      if (!settings.containsKey("name") || !settings.containsKey("connector.class")) {
        throw new TypeConversionException(
            path + " lacks name or connector.class. Give the file that you POST to Connect.");
      }
      return new ConnectorFile(path, withSecrets(settings));
    }

    /**
     * Fills in such as {@code ${env:NAME}}, as a worker does that gives its providers these names.
     */
    private static Map<String, String> withSecrets(Map<String, String> settings) {
      Map<String, ConfigProvider> providers =
          Map.of(
              "env",
              new EnvVarConfigProvider(),
              "file",
              new FileConfigProvider(),
              "directory",
              new DirectoryConfigProvider());
      providers.values().forEach(provider -> provider.configure(Map.of()));
      try {
        return new ConfigTransformer(providers).transform(settings).data();
      } catch (ConfigException e) {
        throw new TypeConversionException(e.getMessage());
      }
    }

    private static JsonNode parse(Path path) {
      try {
        return new ObjectMapper().readTree(path.toFile());
      } catch (JsonProcessingException e) {
        // The parser's own message may quote a secret.
        int line = e.getLocation() == null ? 1 : e.getLocation().getLineNr();
        throw new TypeConversionException(path + " is not valid JSON at line " + line + ".");
      } catch (IOException e) {
        throw new TypeConversionException(path + " cannot be read.");
      }
    }
  }
}
