package dev.spanline.it.bigquery;

import static dev.spanline.it.TestEnvironment.uniqueName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.bigquery.Fault;
import dev.spanline.sandbox.bigquery.Faults;
import dev.spanline.sandbox.bigquery.Reading;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.Environment;
import dev.spanline.sandbox.stack.Worker;
import dev.spanline.sandbox.stack.WorkerOptions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random writes and schema changes in Spanner, while workers die or freeze and BigQuery fails. The
 * seed fixes the writes, the schema changes and the order of mishaps, but not their timing.
 */
class RandomRunIT {
  private static final double FAULT_PROBABILITY = 0.08;
  private static final int TRANSACTIONS_PER_STEP = 15;

  private enum Mishap {
    KILL,
    FREEZE,
    RESIZE
  }

  private final Environment environment = TestEnvironment.get();
  @AutoClose private final Warehouse warehouse = new Warehouse();

  @AutoClose
  private final ConnectCluster cluster =
      environment.startConnect(WorkerOptions.ONE_WORKER.withWorkers(2).withExactlyOnce());

  @Tag("long")
  @Test
  void shortRun() {
    run(1, true, List.of(Mishap.KILL, Mishap.RESIZE));
  }

  /** {@code -Dspanline.seeds=4,5} picks other seeds. Odd seeds run exactly-once. */
  static LongStream seeds() {
    return Stream.of(System.getProperty("spanline.seeds", "2,3").split(","))
        .mapToLong(Long::parseLong);
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("seeds")
  void longRun(long seed) {
    Random random = new Random(seed);
    List<Mishap> mishaps = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      mishaps.addAll(List.of(Mishap.values()));
    }
    Collections.shuffle(mishaps, random);
    warehouse
        .standIn()
        .adopt(
            Stream.of(Reading.values())
                .filter(reading -> random.nextBoolean())
                .toArray(Reading[]::new));
    run(seed, seed % 2 == 1, mishaps);
  }

  private void run(long seed, boolean exactlyOnce, List<Mishap> mishaps) {
    Map<String, String> sourceSettings =
        Map.of("tasks.max", "2", "exactly.once.support", "required");
    try (SpannerFeed feed =
            new SpannerFeed(cluster, environment.avro().converterSettings(), sourceSettings);
        Connector sink = cluster.deploy(uniqueName("sink"), sinkSettings(feed, exactlyOnce, 3))) {
      Workload workload = new Workload(feed, seed);
      Random random = new Random(seed);
      warehouse.faults().randomly(seed, FAULT_PROBABILITY, EnumSet.allOf(Fault.class));
      for (Mishap mishap : mishaps) {
        step(workload);
        awaitAppends(feed, sink, workload);
        Worker victim = cluster.worker(random.nextInt(2));
        switch (mishap) {
          case KILL -> victim.kill();
          case FREEZE -> victim.freeze();
          case RESIZE ->
              sink.reconfigure(sinkSettings(feed, exactlyOnce, random.nextBoolean() ? 2 : 4));
        }
        step(workload);
        if (!victim.isUp()) {
          sink.await(
              "its tasks to leave " + victim.id(),
              () -> !sink.status().toString().contains(victim.id()));
          awaitAppends(feed, sink, workload);
          if (mishap == Mishap.KILL) {
            victim.restart();
          } else {
            victim.thaw();
          }
        }
        step(workload);
      }
      check(feed, sink, workload, exactlyOnce);
    }
  }

  private static void step(Workload workload) {
    workload.write(TRANSACTIONS_PER_STEP);
    workload.changeSchema();
    workload.write(TRANSACTIONS_PER_STEP);
  }

  /** Lets the next mishap meet a sink that is in the middle of writing. */
  private void awaitAppends(SpannerFeed feed, Connector sink, Workload workload) {
    warehouse.faults().holdAppends(Faults.ANY_TABLE);
    workload.write(TRANSACTIONS_PER_STEP);
    sink.await(
        "an append",
        () -> {
          feed.source().restartWhatConnectStopped();
          return warehouse.faults().waitingAppends() > 0;
        });
    warehouse.faults().releaseAppends(Faults.ANY_TABLE);
  }

  private void check(SpannerFeed feed, Connector sink, Workload workload, boolean exactlyOnce) {
    // Faults go on until the last record is committed; only the reads below are spared them.
    warehouse
        .faults()
        .randomly(
            0, FAULT_PROBABILITY, EnumSet.range(Fault.APPEND_DROPPED, Fault.STREAM_CALL_QUOTA));
    sink.await(
        "every change",
        () -> {
          feed.source().restartWhatConnectStopped();
          return workload.hasArrived(warehouse);
        });
    workload.tables().forEach(table -> Commits.awaitAll(sink, feed.topic(table.name)));
    sink.stop();
    // Google's client, which reads the tables below, knows only the legacy type names.
    warehouse.standIn().adopt();

    for (RandomTable table : workload.tables()) {
      assertThat(Workload.currentState(warehouse, table))
          .as("current state of " + table.name)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(workload.rowsInSpanner(table));
      List<String> changelog = Workload.changelog(warehouse, table);
      assertThat(exactlyOnce ? changelog : Set.copyOf(changelog))
          .as("changelog of " + table.name)
          .containsExactlyInAnyOrderElementsOf(table.changes());
    }
    assertThat(warehouse.faults().injected()).isPositive();
    System.out.printf(
        "%d changes in %d tables, %d BigQuery faults, %d streams created%n",
        workload.tables().stream().mapToInt(table -> table.changes().size()).sum(),
        workload.tables().size(),
        warehouse.faults().injected(),
        warehouse.standIn().streamsCreated());
  }

  private Map<String, String> sinkSettings(SpannerFeed feed, boolean exactlyOnce, int tasks) {
    Map<String, String> settings = warehouse.sinkSettings(feed);
    settings.put("write.mode", "both");
    settings.put("delivery", exactlyOnce ? "exactly_once" : "at_least_once");
    settings.put("tasks.max", Integer.toString(tasks));
    settings.put("append.timeout.ms", "5000");
    return settings;
  }
}
