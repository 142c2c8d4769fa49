package dev.spanline.common.sink;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the text that a task committed with its offsets. Connect's API lets a task write that text
 * but not read it, and a connector has no Kafka client of its own, so this borrows the worker's.
 */
public final class CommittedMetadata {
  private static final Logger LOG = LoggerFactory.getLogger(CommittedMetadata.class);

  private CommittedMetadata() {}

  /** Only on the task's thread. It has no entry for a partition whose text cannot be read. */
  public static Map<TopicPartition, String> read(
      SinkTaskContext context, Set<TopicPartition> partitions) {
    Map<TopicPartition, String> texts = new HashMap<>();
    try {
      Field field = context.getClass().getDeclaredField("consumer");
      field.setAccessible(true);
      ((Consumer<?, ?>) field.get(context))
          .committed(partitions)
          .forEach(
              (partition, offset) -> {
                if (offset != null) {
                  texts.put(partition, offset.metadata());
                }
              });
    } catch (ReflectiveOperationException | ClassCastException | TimeoutException e) {
      LOG.warn(
          "What was committed with the offsets of {} cannot be read ({}). If Debezium's clock has just been set back, run spanline verify.",
          partitions,
          e.toString());
    }
    return texts;
  }
}
