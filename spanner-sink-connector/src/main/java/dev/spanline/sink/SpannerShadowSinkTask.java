package dev.spanline.sink;

import static java.util.Objects.requireNonNull;

import dev.spanline.common.Version;
import dev.spanline.common.config.RegistryRetries;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** Passes the worker's calls to a {@link StartedTask}. */
public final class SpannerShadowSinkTask extends SinkTask {
  private @Nullable StartedTask started;

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public void start(Map<String, String> settings) {
    RegistryRetries.warn(settings);
    started = new StartedTask(context, settings);
  }

  @Override
  public void put(Collection<SinkRecord> records) {
    StartedTask task = requireNonNull(started);
    try {
      task.pipeline().put(records);
    } catch (RetriableException e) {
      task.deadLetters().confirm();
      throw e;
    }
    task.deadLetters().confirm();
    task.warnOfUnmatchedEntries();
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    return started == null || !started.deadLetters().allowCommit()
        ? Map.of()
        : started.pipeline().committable(consumed);
  }

  @Override
  public void close(Collection<TopicPartition> partitions) {
    if (started != null) {
      started.pipeline().revoke(partitions);
    }
  }

  @Override
  public void stop() {
    if (started != null) {
      started.close();
      started = null;
    }
  }
}
