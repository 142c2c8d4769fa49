package dev.spanline.common.sink;

import java.lang.reflect.Method;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reaches the undecoded bytes that a worker keeps with each record, to make dead letters from.
 * Connect's API neither shows nor sizes them, yet the byte budget must count them: a transform can
 * make a record tiny while megabytes stay behind it. The worker's class is no public API, so where
 * it is not as expected the sinks keep the decoded record and estimate from that.
 */
final class WorkerRecords {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerRecords.class);
  private static final String RECORD_CLASS = "org.apache.kafka.connect.runtime.InternalSinkRecord";

  /** The getters that lead from such a record to the bytes; empty if there are none. */
  private static final List<Method> PATH = findPath();

  private WorkerRecords() {}

  /** What the consumer fetched, or null if the record does not tell. */
  static @Nullable ConsumerRecord<?, ?> undecoded(SinkRecord record) {
    if (PATH.isEmpty() || !PATH.get(0).getDeclaringClass().isInstance(record)) {
      return null;
    }
    try {
      Object reached = record;
      for (Method getter : PATH) {
        reached = getter.invoke(reached);
      }
      return reached instanceof ConsumerRecord<?, ?> fetched ? fetched : null;
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  private static List<Method> findPath() {
    try {
      Class<?> type = Class.forName(RECORD_CLASS, false, SinkRecord.class.getClassLoader());
      try {
        Method context = type.getMethod("context");
        return List.of(context, context.getReturnType().getMethod("original"));
      } catch (NoSuchMethodException asInKafka36) {
        return List.of(type.getMethod("originalRecord"));
      }
    } catch (ReflectiveOperationException e) {
      LOG.warn("This worker's records are not as expected, so the sink needs more CPU and heap.");
      return List.of();
    }
  }
}
