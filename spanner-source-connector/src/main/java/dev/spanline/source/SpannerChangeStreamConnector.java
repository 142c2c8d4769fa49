package dev.spanline.source;

import dev.spanline.common.Version;
import dev.spanline.common.config.TaskConfigs;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.lineage.OffsetFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.apache.kafka.connect.source.SourceConnector;

/** Publishes a Spanner change stream, one topic for each table. */
public final class SpannerChangeStreamConnector extends SourceConnector {
  private Map<String, String> settings = Map.of();

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return SourceConfig.KEYS.definition();
  }

  @Override
  public Config validate(Map<String, String> given) {
    return SourceValidation.withDatabase(given).result();
  }

  @Override
  public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> given) {
    return ExactlyOnceSupport.SUPPORTED;
  }

  @Override
  public boolean alterOffsets(
      Map<String, String> given, Map<Map<String, ?>, Map<String, ?>> offsets) {
    offsets.forEach(
        (key, offset) -> {
          if (offset != null) {
            OffsetFormat.check(key, offset);
          }
        });
    return true;
  }

  @Override
  public void start(Map<String, String> given) {
    SourceValidation.ofSettings(given).throwIfFailed();
    settings = given;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return SpannerChangeStreamTask.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return TaskConfigs.numbered(settings, Math.min(maxTasks, OffsetFormat.MAX_TASKS));
  }

  @Override
  public void stop() {}
}
