package dev.spanline.sandbox.bench.scenario;

import dev.spanline.sandbox.bench.report.Report;
import dev.spanline.sandbox.bench.rig.Contender;
import dev.spanline.sandbox.bench.rig.Cost;
import dev.spanline.sandbox.bench.rig.Costs;
import dev.spanline.sandbox.bench.rig.Rig;
import dev.spanline.sandbox.bench.rig.Side;
import dev.spanline.sandbox.bench.side.BatchedLimit;
import dev.spanline.sandbox.bench.side.BigQuerySide;
import dev.spanline.sandbox.bench.side.ChangeFeed;
import dev.spanline.sandbox.bench.side.ChangeTopics;
import dev.spanline.sandbox.bench.side.Format;
import dev.spanline.sandbox.bench.side.Source;
import dev.spanline.sandbox.bench.side.SourceSide;
import dev.spanline.sandbox.bench.side.SpannerSinkSide;
import dev.spanline.sandbox.bench.side.Target;
import dev.spanline.sandbox.workload.Shape;
import dev.spanline.sandbox.workload.Workload;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;

/**
 * A backlog of the usual size and one of ten times that, each after a warm-up, through each
 * connector that the size concerns.
 *
 * @param what the thing that is counted
 * @param usual how many of them is usual
 */
record Growth(String what, int usual, IntFunction<Size> sizeOf) implements Benchmark {
  private static final String BATCHES = "Emulator alone, writing prepared batches";

  /** A sink never sees partitions, so a size with several concerns only the source. */
  record Size(Shape shape, int partitions, int changes) {}

  @Override
  public void run(Rig rig, Report report) {
    int small = rig.effort().scaled(usual);
    measure(rig, small);
    Costs before = measure(rig, small);
    Costs after = measure(rig, 10 * small);
    String sizes = String.format(Locale.ROOT, "%,d → %,d %s", small, 10 * small, what);
    before.byName().forEach((name, cost) -> report.addGrowth(sizes, name, cost, after.of(name)));
  }

  private Costs measure(Rig rig, int count) {
    Size size = sizeOf.apply(count);
    Workload workload = new Workload(size.shape());
    Map<String, Cost> costs = new LinkedHashMap<>();
    BiConsumer<String, Side> measure =
        (name, side) -> {
          try (side) {
            costs.put(
                name,
                rig.measureOnce(new Contender(name, side, size.shape().whole(size.changes()))));
          }
        };
    try (ChangeTopics topics = new ChangeTopics(rig, workload, Format.AVRO)) {
      SourceSide.Stream stream = new SourceSide.Stream("NEW_ROW", size.partitions());
      measure.accept("Source", new SourceSide(rig, Source.SPANLINE, topics, stream));
      if (size.partitions() > 1) {
        return new Costs(costs);
      }
      ChangeFeed filled = new ChangeFeed(topics, changes -> {});
      measure.accept("BigQuery sink", BigQuerySide.spanline(rig, filled, Duration.ZERO));
    }
    String emulator = rig.stack().emulator().grpcAddress();
    Target bare = new Target(rig.stack().spanner(), workload, false);
    measure.accept("Spanner sink", SpannerSinkSide.spanline(rig, bare, emulator));
    if (size.shape().tables() > 1) {
      // The emulator itself slows down with the number of tables, so its share is measured.
      Target ready = new Target(rig.stack().spanner(), workload, false);
      costs.put(
          "Emulator alone, creating the shadow tables",
          new Cost(count, Duration.ZERO, ready.timeSpanlineShadowTables()));
      measure.accept(
          "Spanner sink, once they exist", SpannerSinkSide.spanline(rig, ready, emulator));
      measure.accept(BATCHES, new BatchedLimit(new Target(rig.stack().spanner(), workload, false)));
      // The worker is idle meanwhile, so its CPU says nothing.
      costs.computeIfPresent(BATCHES, (name, cost) -> new Cost(count, Duration.ZERO, cost.wall()));
    }
    return new Costs(costs);
  }
}
