package dev.spanline.source;

import static java.util.Objects.requireNonNull;

import dev.spanline.common.Version;
import dev.spanline.common.config.RegistryRetries;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/** Translates the worker's calls for a {@link RunningTask}. */
public final class SpannerChangeStreamTask extends SourceTask {
  private volatile @Nullable RunningTask running;

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public void start(Map<String, String> settings) {
    RegistryRetries.warn(settings);
    running = new RunningTask(settings, context.offsetStorageReader());
  }

  @Override
  public List<SourceRecord> poll() throws InterruptedException {
    return requireNonNull(running).poll();
  }

  @Override
  public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
    if (metadata == null) {
      requireNonNull(running).noteDropped(record);
    }
  }

  @Override
  public void stop() {
    RunningTask started = running;
    if (started != null) {
      started.close();
    }
  }
}
