package dev.spanline.datastream;

import static java.util.Objects.requireNonNull;

import dev.spanline.common.Version;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/** Translates the worker's calls for a {@link FilePublisher}. */
public final class DatastreamFilesTask extends SourceTask {
  private volatile @Nullable FilePublisher publisher;

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public void start(Map<String, String> settings) {
    publisher = new FilePublisher(settings, context.offsetStorageReader());
  }

  @Override
  public List<SourceRecord> poll() throws InterruptedException {
    return requireNonNull(publisher).poll();
  }

  @Override
  public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
    if (record instanceof FileRecord ours) {
      ours.delivery().stored();
    }
  }

  @Override
  public void stop() {
    FilePublisher started = publisher;
    if (started != null) {
      started.close();
    }
  }
}
