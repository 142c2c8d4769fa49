package dev.spanline.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.config.SourceMetrics;
import dev.spanline.source.lineage.SnapshotRange;
import dev.spanline.source.lineage.Work;
import dev.spanline.source.time.Nanos;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StallWatchTest {
  private final AtomicLong seconds = new AtomicLong();
  private final SourceConfig config =
      new SourceConfig(
          TestWorker.settings(
              Map.of(
                  "gcp.project.id", "p", "spanner.instance.id", "i", "spanner.database.id", "d")));

  @AutoClose
  private final SourceMetrics metrics = new SourceMetrics("stalls", 0, config.heartbeatInterval());

  @AutoClose private final CapturedLog log = new CapturedLog();
  private final StallWatch watch =
      new StallWatch(config, "host:1", metrics, () -> seconds.get() * Nanos.PER_SECOND);

  @Test
  void byDefaultItWarnsAfter20SecondsAndThenOnceAMinute() {
    List<Work> stuck = List.of(new SnapshotRange("id", "orders", 1, null, null));
    while (seconds.incrementAndGet() < 100) {
      watch.reading(stuck, seconds.get() < 50 ? stuck : List.of());
    }

    assertThat(log.text().lines().filter(line -> line.contains("no progress")))
        .satisfiesExactly(
            first -> assertThat(first).contains("host:1 for 20 s", "read of orders"),
            second -> assertThat(second).contains("for 80 s", "another task"));
  }

  @Test
  void spannerIsNotBlamedForTimeInWhichTheTaskWasNotPolled() {
    List<Work> stuck = List.of(new SnapshotRange("id", "orders", 1, null, null));
    watch.reading(stuck, stuck);

    for (seconds.set(600); seconds.get() < 630; seconds.incrementAndGet()) {
      watch.reading(stuck, stuck);
    }

    assertThat(log.text().lines().filter(line -> line.contains("no progress")))
        .satisfiesExactly(only -> assertThat(only).contains("for 20 s"));
  }

  @Test
  void aTaskThatMovesOrHasNoWorkIsSilent() {
    while (seconds.incrementAndGet() < 100) {
      List<Work> work =
          seconds.get() < 50
              ? List.of(new SnapshotRange("id", "orders", 1, null, null))
              : List.of();
      metrics.snapshotRows.add(work.size());
      watch.reading(work, work);
    }

    assertThat(log.text()).doesNotContain("no progress");
  }
}
