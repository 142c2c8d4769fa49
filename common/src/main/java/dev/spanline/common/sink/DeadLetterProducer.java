package dev.spanline.common.sink;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.spanline.common.config.TaskConfigs;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.common.Metric;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the worker's producer of dead letters for one task. A record that a converter or a
 * transform rejects never reaches the task, so the worker's MBeans are the only trace of its
 * letter.
 */
final class DeadLetterProducer {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterProducer.class);
  private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
  private static final Duration PAUSE = Duration.ofMillis(10);
  private static final int MOST_PAUSES = 100;
  private static final String AVAILABLE = "buffer-available-bytes";
  private static final String TOTAL = "buffer-total-bytes";

  private final @Nullable ObjectName errors;
  private final @Nullable ObjectName producer;
  private final List<Metric> buffer;
  private boolean vanished;

  /** {@code reporter} is null unless there is a dead-letter topic. */
  DeadLetterProducer(Map<String, String> settings, @Nullable ErrantRecordReporter reporter) {
    buffer = reporter == null ? List.of() : bufferMetrics(reporter);
    String connector = TaskConfigs.connectorName(settings);
    int task = TaskConfigs.taskNumber(settings);
    String client =
        settings.getOrDefault(
            "producer.override.client.id", "connector-dlq-producer-" + connector + "-" + task);
    errors = find("kafka.connect:type=task-error-metrics,task=" + task, "connector", connector);
    producer = find("kafka.producer:type=producer-metrics", "client-id", client);
    if (reporter != null && (errors == null || (producer == null && buffer.isEmpty()))) {
      LOG.warn(
          "The worker shows no MBeans for this task's dead letters. If Kafka refuses the letter of"
              + " a record that a converter or a transform rejected, that record may be lost. Keep"
              + " JmxReporter among the worker's metric.reporters.");
    }
  }

  boolean hasFailed() {
    return read(errors, "deadletterqueue-produce-failures") > 0;
  }

  /**
   * Waits briefly until no letter is on its way, and tells whether that is so. The producer frees a
   * letter's buffer only after it has told Connect how the letter fared.
   */
  boolean awaitIdle() {
    for (int pauses = 0; pauses < MOST_PAUSES; pauses++) {
      if (bytes(AVAILABLE) >= bytes(TOTAL)) {
        return true;
      }
      Uninterruptibles.sleepUninterruptibly(PAUSE);
    }
    vanished = Double.isNaN(bytes(TOTAL));
    LOG.warn("Offsets are not committed this time, since a dead letter may be on its way.");
    return false;
  }

  /**
   * Whether the last wait found the producer's bean gone. That happens when an earlier run of the
   * task ends only after this one has started, since their beans have the same name.
   */
  boolean hasVanished() {
    return vanished;
  }

  /**
   * Kafka quotes a tag's value only if it has unusual characters. A bean with further tags is
   * another one: a producer that speaks TLS has one for each cipher.
   */
  private static @Nullable ObjectName find(String fixedPart, String tag, String value) {
    try {
      int tags = new ObjectName(fixedPart).getKeyPropertyList().size() + 1;
      return SERVER.queryNames(new ObjectName(fixedPart + ",*"), null).stream()
          .filter(name -> name.getKeyPropertyList().size() == tags)
          .filter(
              name ->
                  value.equals(name.getKeyProperty(tag))
                      || ObjectName.quote(value).equals(name.getKeyProperty(tag)))
          .findAny()
          .orElse(null);
    } catch (JMException e) {
      throw new IllegalStateException(e);
    }
  }

  private double bytes(String name) {
    return buffer.stream()
        .filter(metric -> metric.metricName().name().equals(name))
        .mapToDouble(metric -> ((Number) metric.metricValue()).doubleValue())
        .findFirst()
        .orElseGet(() -> read(producer, name));
  }

  /**
   * Unlike its bean, the producer itself cannot vanish. It is no public API, so this may be empty.
   */
  private static List<Metric> bufferMetrics(ErrantRecordReporter reporter) {
    try {
      for (Object one :
          (List<?>) field(field(reporter, "retryWithToleranceOperator"), "reporters")) {
        if (one.getClass().getSimpleName().equals("DeadLetterQueueReporter")) {
          Object producer = field(one, "kafkaProducer");
          Map<?, ?> metrics = (Map<?, ?>) producer.getClass().getMethod("metrics").invoke(producer);
          return metrics.values().stream()
              .map(Metric.class::cast)
              .filter(metric -> metric.metricName().name().startsWith("buffer-"))
              .toList();
        }
      }
    } catch (ReflectiveOperationException | ClassCastException e) {
      LOG.info("The producer of dead letters is watched by its MBean: {}", e.toString());
    }
    return List.of();
  }

  private static Object field(Object holder, String name) throws ReflectiveOperationException {
    Field field = holder.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return Objects.requireNonNull(field.get(holder));
  }

  private static double read(@Nullable ObjectName bean, String attribute) {
    try {
      return bean == null ? 0 : ((Number) SERVER.getAttribute(bean, attribute)).doubleValue();
    } catch (JMException e) {
      // The worker removes the beans of a task that it has given up waiting for. Nothing can be
      // known then, and NaN is never idle, so nothing more is committed.
      return Double.NaN;
    }
  }
}
