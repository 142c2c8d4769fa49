package dev.spanline.bigquery;

import dev.spanline.bigquery.write.BigQueryPipeline;
import dev.spanline.common.Version;
import dev.spanline.common.config.RegistryRetries;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** Translates Connect's calls for a {@link BigQueryPipeline}. */
public final class BigQueryEvolvingSinkTask extends SinkTask {
  private final LongSupplier clock;
  private @Nullable BigQueryPipeline pipeline;

  public BigQueryEvolvingSinkTask() {
    this(System::nanoTime);
  }

  BigQueryEvolvingSinkTask(LongSupplier clock) {
    this.clock = clock;
  }

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public void start(Map<String, String> settings) {
    RegistryRetries.warn(settings);
    pipeline = new BigQueryPipeline(settings, context, clock);
  }

  @Override
  public void put(Collection<SinkRecord> records) {
    Objects.requireNonNull(pipeline).put(records);
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    return pipeline == null ? Map.of() : pipeline.committable(consumed);
  }

  @Override
  public void close(Collection<TopicPartition> partitions) {
    if (pipeline != null) {
      pipeline.revoke(partitions);
    }
  }

  @Override
  public void stop() {
    if (pipeline != null) {
      pipeline.close();
      pipeline = null;
    }
  }
}
