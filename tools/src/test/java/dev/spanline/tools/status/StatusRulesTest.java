package dev.spanline.tools.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class StatusRulesTest {
  private static final Duration LIMIT = Duration.ofSeconds(60);

  @Property(seed = "1", tries = 300)
  void workIsStuckJustWhenItHasStoodStillForTheLimit(@ForAll long seed) {
    Random random = new Random(seed);
    Stillness stillness = new Stillness();
    Instant start = Instant.parse("2026-01-01T00:00:00Z");
    Instant now = start;
    Instant since = start;
    int position = 0;
    for (int look = 0; look < 40; look++) {
      stillness.look();
      Stillness.Verdict expected =
          !now.isBefore(since.plus(LIMIT))
              ? Stillness.Verdict.STUCK
              : since.equals(start) ? Stillness.Verdict.UNDECIDED : Stillness.Verdict.MOVING;
      assertThat(stillness.judge("partition", position, now, LIMIT)).isEqualTo(expected);
      now = now.plusSeconds(1 + random.nextInt(20));
      if (random.nextInt(8) == 0) {
        position++;
        since = now;
      }
    }
  }

  @Example
  void metricsAreSummedOverTasksAndWorkers() {
    WorkerMetrics metrics = new WorkerMetrics();
    metrics.add(
        """
        # TYPE spanline_waiting_events gauge
        spanline_waiting_events{connector="a",task="0",type="spanner-sink"} 2.0
        spanline_waiting_events{connector="a b",task="0",type="spanner-sink"} 7.0
        spanline_lag_ms{connector="a",task="0",type="spanner-sink"} NaN
        """);
    metrics.add(
        "spanline_waiting_events{type=\"spanner-sink\",connector=\"a\",task=\"1\",} 1.2E3\r\n");

    assertThat(metrics.sum("a", "waiting-events")).isEqualTo(1202);
    assertThat(metrics.sum("a b", "waiting-events")).isEqualTo(7);
    assertThat(metrics.of("a", "lag-ms").getCount()).isZero();
  }

  @Example
  void aTraceGivesItsCauseOnce() {
    String trace =
        """
        org.apache.kafka.connect.errors.ConnectException: Exiting WorkerSinkTask due to unrecoverable exception.
        \tat org.apache.kafka.connect.runtime.WorkerSinkTask.deliverMessages(WorkerSinkTask.java:1)
        Caused by: org.apache.kafka.connect.errors.DataException: No column. Add it.
        Caused by: java.lang.IllegalStateException: No column.
        \t... 3 more
        """;

    assertThat(Deployed.cause(trace)).isEqualTo("No column. Add it.");
  }
}
