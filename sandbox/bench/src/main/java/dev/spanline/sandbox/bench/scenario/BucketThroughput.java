package dev.spanline.sandbox.bench.scenario;

import dev.spanline.sandbox.bench.report.Report;
import dev.spanline.sandbox.bench.report.Result;
import dev.spanline.sandbox.bench.report.Result.Rival;
import dev.spanline.sandbox.bench.rig.Contender;
import dev.spanline.sandbox.bench.rig.Costs;
import dev.spanline.sandbox.bench.rig.Rig;
import dev.spanline.sandbox.bench.side.BucketSide;
import java.time.Duration;
import java.util.List;

/** The Datastream source against {@code load}, which has the same files on its own disk. */
record BucketThroughput(int eventsPerFile, int roundSize) implements Benchmark {
  private static final String LOAD = "spanline load";

  @Override
  public void run(Rig rig, Report report) {
    Costs costs =
        rig.measure(List.of(contender(rig, Contender.SPANLINE, true), contender(rig, LOAD, false)));
    report.add(
        "Datastream source, files of %,d events".formatted(eventsPerFile),
        Result.Unit.PER_SECOND,
        costs.of(Contender.SPANLINE).perSecond(),
        Rival.limit(LOAD, costs.of(LOAD).perSecond()));
  }

  private Contender contender(Rig rig, String name, boolean byConnector) {
    return new Contender(
        name,
        new BucketSide(rig, eventsPerFile, byConnector, Duration.ZERO),
        rig.effort().scaled(roundSize));
  }
}
