package dev.spanline.datastream;

import dev.spanline.common.TaskMetrics;
import dev.spanline.common.config.TaskConfigs;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The JMX metrics of one task, and the warnings that go with two of them. */
final class FilesMetrics implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FilesMetrics.class);
  private static final long BETWEEN_WARNINGS = Duration.ofSeconds(20).toNanos();

  final LongAdder files;
  final LongAdder changes;
  final AtomicLong listedMillis;
  private final LongAdder retries;
  private final LongAdder unreadable;
  private final AtomicLong retryWarningDue = new AtomicLong(System.nanoTime());
  private final AtomicLong unreadableWarningDue = new AtomicLong(System.nanoTime());
  private final TaskMetrics metrics;

  /** {@code oldest} gives the creation time of the oldest waiting file, or else the far future. */
  FilesMetrics(Map<String, String> settings, LongSupplier waiting, LongSupplier oldest) {
    metrics =
        new TaskMetrics(
            "datastream-source",
            TaskConfigs.connectorName(settings),
            TaskConfigs.taskNumber(settings));
    files = metrics.counter("files-total", "Files whose last record Kafka has.");
    changes = metrics.counter("changes-total", "Events that were read.");
    retries =
        metrics.counter("retries-total", "Calls to Cloud Storage or Pub/Sub that were retried.");
    unreadable = metrics.counter("unreadable-total", "Places that went to the errors topic.");
    listedMillis =
        metrics.gauge(
            "listed-ms", "When the last whole listing began, since 1970; 0 until there is one.");
    metrics.gauge("files-waiting", "Files that are known and not yet wholly in Kafka.", waiting);
    metrics.gauge(
        "lag-ms",
        "The age of the oldest of them; 0 if there is none.",
        () -> Math.max(0, System.currentTimeMillis() - oldest.getAsLong()));
  }

  void retrying(String failure) {
    retries.increment();
    if (isDue(retryWarningDue)) {
      LOG.warn("{} This may be transient. Retrying.", failure);
    }
  }

  void unreadable(String problem, String topic) {
    unreadable.increment();
    if (isDue(unreadableWarningDue)) {
      LOG.warn("{} The topic {} lists all such places.", problem, topic);
    }
  }

  @Override
  public void close() {
    metrics.close();
  }

  private static boolean isDue(AtomicLong due) {
    long now = System.nanoTime();
    long at = due.get();
    return now - at >= 0 && due.compareAndSet(at, now + BETWEEN_WARNINGS);
  }
}
