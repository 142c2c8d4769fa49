package dev.spanline.sink;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sink.flow.FakeWorker;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import javax.management.JMException;
import javax.management.ObjectName;

/** The real task, polled by a {@link FakeWorker} that has a dead-letter topic. */
final class RunningTask implements AutoCloseable {
  private static final AtomicInteger NAMES = new AtomicInteger();

  private final FakeWorker worker = new FakeWorker(500);
  private final SpannerShadowSinkTask task = new SpannerShadowSinkTask();
  private final String name = "sink" + NAMES.incrementAndGet();

  RunningTask(Map<String, String> given, String... keysAndValues) {
    Map<String, String> settings = new HashMap<>(given);
    settings.put("name", name);
    settings.put("errors.tolerance", "all");
    settings.put("errors.deadletterqueue.topic.name", "dead");
    for (int i = 0; i < keysAndValues.length; i += 2) {
      settings.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    task.initialize(worker);
    task.start(settings);
  }

  /** {@code shadows} may be the target itself. */
  static Map<String, String> settings(TestDatabase target, TestDatabase shadows) {
    Map<String, String> settings = target.settings();
    if (shadows != target) {
      settings.put("shadow.instance.id", shadows.instanceName());
      settings.put("shadow.database.id", shadows.name());
    }
    return settings;
  }

  void publish(List<String> events) {
    events.forEach(event -> worker.publish(0, System.currentTimeMillis(), event));
  }

  void publish(int partition, String event) {
    worker.publish(partition, System.currentTimeMillis(), event);
  }

  /** Returns when every offset may be committed. */
  void apply(String... events) {
    publish(List.of(events));
    pollUntil(() -> task.preCommit(worker.consumed()).equals(worker.ends()));
  }

  void pollUntil(BooleanSupplier done) {
    Instant limit = Instant.now().plusSeconds(120);
    while (!done.getAsBoolean()) {
      assertThat(Instant.now()).as("the time; dead letters: %s", deadLetters()).isBefore(limit);
      if (!worker.poll(task::put)) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(Math.min(worker.timeout(), 20)));
      }
    }
  }

  long committable() {
    return task.preCommit(worker.consumed()).get(FakeWorker.partition(0)).offset();
  }

  List<String> deadLetters() {
    return worker.deadLetters();
  }

  long metric(String attribute) {
    try {
      ObjectName bean = new ObjectName("dev.spanline:type=spanner-sink,task=0,connector=" + name);
      return (Long) ManagementFactory.getPlatformMBeanServer().getAttribute(bean, attribute);
    } catch (JMException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    task.stop();
  }
}
