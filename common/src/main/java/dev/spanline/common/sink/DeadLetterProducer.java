package dev.spanline.common.sink;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.spanline.common.config.TaskConfigs;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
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

  private final @Nullable ObjectName errors;
  private final @Nullable ObjectName producer;
  private boolean vanished;

  DeadLetterProducer(Map<String, String> settings, boolean inUse) {
    String connector = TaskConfigs.connectorName(settings);
    int task = TaskConfigs.taskNumber(settings);
    String client =
        settings.getOrDefault(
            "producer.override.client.id", "connector-dlq-producer-" + connector + "-" + task);
    errors = find("kafka.connect:type=task-error-metrics,task=" + task, "connector", connector);
    producer = find("kafka.producer:type=producer-metrics", "client-id", client);
    if (inUse && (errors == null || producer == null)) {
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
      if (read(producer, "buffer-available-bytes") >= read(producer, "buffer-total-bytes")) {
        return true;
      }
      Uninterruptibles.sleepUninterruptibly(PAUSE);
    }
    vanished = Double.isNaN(read(producer, "buffer-total-bytes"));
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
