package dev.spanline.common.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.common.TaskMetrics;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeadLettersTest {
  /** Kafka quotes such a name in its MBeans. */
  private static final String NAME = "shop: sink";

  private final CompletableFuture<Void> letter = new CompletableFuture<>();
  private final AtomicLong failures = new AtomicLong();
  private final AtomicLong freeBytes = new AtomicLong(100);
  private final Metrics connect = published("kafka.connect");
  private final Metrics producer = published("kafka.producer");
  private final TaskMetrics metrics = new TaskMetrics("test-sink", "dead-letters", 0);
  private final DeadLetters deadLetters;

  DeadLettersTest() {
    Map<String, String> task = Map.of("connector", NAME, "task", "0");
    Map<String, String> client = Map.of("client-id", "connector-dlq-producer-" + NAME + "-0");
    gauge(connect, "task-error-metrics", task, "deadletterqueue-produce-failures", failures);
    gauge(producer, "producer-metrics", client, "buffer-available-bytes", freeBytes);
    gauge(producer, "producer-metrics", client, "buffer-total-bytes", new AtomicLong(100));
    // A producer that speaks TLS has beans of the same type and client for its ciphers.
    for (int cipher = 0; cipher < 20; cipher++) {
      Map<String, String> tags = new HashMap<>(client);
      tags.putAll(Map.of("cipher", "TLS_" + cipher, "protocol", "TLSv1.3"));
      gauge(producer, "producer-metrics", tags, "connections", new AtomicLong(1));
    }
    ErrantRecordReporter reporter = (record, error) -> letter;
    SinkTaskContext context =
        (SinkTaskContext)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {SinkTaskContext.class},
                (proxy, method, arguments) -> reporter);
    deadLetters =
        new DeadLetters(
            context,
            Map.of(
                "name",
                NAME,
                "errors.tolerance",
                "all",
                "errors.deadletterqueue.topic.name",
                "dead"),
            metrics);
  }

  @AfterEach
  void close() {
    connect.close();
    producer.close();
    metrics.close();
  }

  @Test
  void aCommitWaitsUntilTheLetterIsConfirmed() {
    report();
    assertThat(deadLetters.allowCommit()).isFalse();

    letter.complete(null);
    deadLetters.confirm();
    assertThat(deadLetters.allowCommit()).isTrue();
  }

  @Test
  void aRefusedLetterStopsTheTaskAndEveryLaterCommit() {
    report();
    letter.completeExceptionally(new RecordTooLargeException("Larger than the server accepts."));

    assertThatThrownBy(deadLetters::confirm)
        .hasMessageContainingAll("offset 7 of events-2", "max.message.bytes", "topic dead")
        .hasMessageNotContaining("max.request.size");
    assertThat(deadLetters.allowCommit()).isFalse();
  }

  @Test
  void anyOtherRefusalIsQuoted() {
    report();
    letter.completeExceptionally(new TopicAuthorizationException("Not authorized."));

    assertThatThrownBy(deadLetters::confirm).hasMessageContaining("Not authorized.");
  }

  @Test
  void connectsOwnLetterHoldsCommitsWhileItIsOnItsWayAndAfterItFails() {
    freeBytes.set(40);
    assertThat(deadLetters.allowCommit()).isFalse();

    failures.set(1);
    freeBytes.set(100);
    assertThat(deadLetters.allowCommit()).isFalse();
    assertThatThrownBy(deadLetters::confirm)
        .hasMessageContainingAll("converter", "max.request.size", "max.message.bytes");
  }

  /** A task's predecessor that stops late unregisters the beans, since their names are the same. */
  @Test
  void aTaskThatLosesTheWorkersBeansStopsRatherThanNeverCommitAgain() {
    producer.close();

    assertThat(deadLetters.allowCommit()).isFalse();
    assertThatThrownBy(deadLetters::confirm).hasMessageContainingAll("MBeans", "Restart the task");
  }

  private void report() {
    deadLetters.report(
        new HeldRecord(
            new SinkRecord("events", 2, null, null, null, "value", 7), new UnsettledOffsets()),
        new BadRecordException("It is bad.", "Mend it."));
  }

  private static Metrics published(String domain) {
    JmxReporter reporter = new JmxReporter();
    reporter.contextChange(new KafkaMetricsContext(domain));
    Metrics published = new Metrics();
    published.addReporter(reporter);
    return published;
  }

  private static void gauge(
      Metrics in, String group, Map<String, String> tags, String name, AtomicLong value) {
    Gauge<Double> gauge = (config, now) -> value.doubleValue();
    in.addMetric(in.metricName(name, group, tags), null, gauge);
  }
}
