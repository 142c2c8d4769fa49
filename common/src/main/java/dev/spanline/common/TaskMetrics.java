package dev.spanline.common;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Metrics;

/** One task's MBean: {@code dev.spanline:type=<type>,connector=<name>,task=<number>}. */
public final class TaskMetrics implements AutoCloseable {
  private final Metrics metrics = new Metrics();
  private final Map<String, String> tags = new LinkedHashMap<>();
  private final String type;

  public TaskMetrics(String type, String connector, int task) {
    this.type = type;
    tags.put("connector", connector);
    tags.put("task", Integer.toString(task));
    JmxReporter reporter = new JmxReporter();
    reporter.contextChange(new KafkaMetricsContext("dev.spanline"));
    metrics.addReporter(reporter);
  }

  /** A count since the task started; by Kafka's convention its name ends in {@code -total}. */
  public LongAdder counter(String name, String description) {
    LongAdder count = new LongAdder();
    gauge(name, description, count::sum);
    return count;
  }

  /** A current value, which the caller sets. */
  public AtomicLong gauge(String name, String description) {
    AtomicLong value = new AtomicLong();
    gauge(name, description, value::get);
    return value;
  }

  /** A current value; {@code value} is called on JMX threads. */
  public void gauge(String name, String description, LongSupplier value) {
    Gauge<Long> gauge = (config, now) -> value.getAsLong();
    metrics.addMetric(metrics.metricName(name, type, description, tags), null, gauge);
  }

  @Override
  public void close() {
    metrics.close();
  }
}
