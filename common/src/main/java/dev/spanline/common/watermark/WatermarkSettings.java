package dev.spanline.common.watermark;

import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;

import dev.spanline.common.config.Keys;
import dev.spanline.common.config.MistypedKeys;
import dev.spanline.common.config.TaskConfigs;
import dev.spanline.common.config.TextRules;
import dev.spanline.common.sink.DeadLetters;
import dev.spanline.common.sink.SinkGroups;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.kafka.connect.sink.SinkTask;

/** The settings of the applied watermark, which both sinks have. */
public final class WatermarkSettings {
  public static final Keys KEYS = new Keys();

  public static final String SOURCES =
      KEYS.add("watermark.sources", LIST, "", MEDIUM)
          .doc(
              "The topic.prefix of each source for which the sink records the time up to which its destination is complete. With none, it records nothing.");

  static final String SERVERS =
      KEYS.add(MistypedKeys.KAFKA_CLIENT + "bootstrap.servers", LIST, "", MEDIUM)
          .doc(
              "The worker's Kafka cluster, for watermark.sources. Other settings of Kafka's clients, such as those for TLS and SASL, take the same prefix.");

  private final Map<String, String> settings;
  private final List<String> sources;

  public WatermarkSettings(Map<String, String> settings) {
    this.settings = settings;
    this.sources = entries(SOURCES).stream().distinct().toList();
  }

  /** Empty if the watermark is off. */
  public List<String> sources() {
    return sources;
  }

  public String connector() {
    return TaskConfigs.connectorName(settings);
  }

  String sinkGroup() {
    return SinkGroups.ofSink(connector(), given(SinkGroups.GROUP_KEY));
  }

  /** Empty if there is none. */
  String deadLetterTopic() {
    return given(DeadLetters.TOPIC);
  }

  Predicate<String> subscription() {
    String regex = given(SinkTask.TOPICS_REGEX_CONFIG);
    return regex.isEmpty()
        ? Set.copyOf(entries(SinkTask.TOPICS_CONFIG))::contains
        : Pattern.compile(regex).asMatchPredicate();
  }

  /** Without their prefix. */
  Map<String, String> client() {
    Map<String, String> client = new HashMap<>();
    for (String key : settings.keySet()) {
      if (key.startsWith(MistypedKeys.KAFKA_CLIENT) && settings.get(key) != null) {
        client.put(key.substring(MistypedKeys.KAFKA_CLIENT.length()), settings.get(key));
      }
    }
    return client;
  }

  private List<String> entries(String key) {
    return TextRules.split(given(key));
  }

  private String given(String key) {
    return TextRules.given(settings, key);
  }
}
