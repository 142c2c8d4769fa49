package dev.spanline.datastream;

import dev.spanline.common.Version;
import dev.spanline.common.config.TaskConfigs;
import dev.spanline.datastream.config.FilesConfig;
import dev.spanline.datastream.progress.SlotOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.apache.kafka.connect.source.SourceConnector;

/** Publishes the events of the files that Datastream writes to a bucket. */
public final class DatastreamFilesConnector extends SourceConnector {
  private Map<String, String> settings = Map.of();

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return FilesConfig.KEYS.definition();
  }

  @Override
  public Config validate(Map<String, String> given) {
    return FilesValidation.withServices(given).result();
  }

  /** A file that a crash interrupts is read again from its start. */
  @Override
  public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> given) {
    return ExactlyOnceSupport.UNSUPPORTED;
  }

  @Override
  public boolean alterOffsets(
      Map<String, String> given, Map<Map<String, ?>, Map<String, ?>> offsets) {
    offsets.values().stream().filter(Objects::nonNull).forEach(SlotOffset::parse);
    return true;
  }

  @Override
  public void start(Map<String, String> given) {
    FilesValidation.ofSettings(given).throwIfFailed();
    settings = given;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return DatastreamFilesTask.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return TaskConfigs.numbered(settings, Math.min(maxTasks, SlotOffset.SLOTS));
  }

  @Override
  public void stop() {}
}
