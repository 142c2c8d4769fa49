package dev.spanline.sandbox.bench.scenario;

import dev.spanline.sandbox.bench.report.Report;
import dev.spanline.sandbox.bench.report.Result;
import dev.spanline.sandbox.bench.report.Result.Rival;
import dev.spanline.sandbox.bench.rig.Contender;
import dev.spanline.sandbox.bench.rig.Rig;
import dev.spanline.sandbox.bench.side.BucketSide;
import java.time.Duration;

/** What the Datastream source keeps after a stream's first files, and after ten times as many. */
record BucketAge(int files) implements Benchmark {
  private record Kept(int offsetBytes, double heapMegabytes) {}

  @Override
  public void run(Rig rig, Report report) {
    int few = rig.effort().scaled(files);
    Kept young = keptAfter(rig, few);
    Kept old = keptAfter(rig, 10 * few);
    String title = "Datastream source, %%s after %,d files".formatted(10 * few);
    String rival = "After %,d".formatted(few);
    report.add(
        title.formatted("offsets"),
        Result.Unit.BYTES,
        old.offsetBytes,
        Rival.limit(rival, young.offsetBytes));
    report.add(
        title.formatted("live heap"),
        Result.Unit.MEGABYTES,
        old.heapMegabytes,
        Rival.limit(rival, young.heapMegabytes));
  }

  private static Kept keptAfter(Rig rig, int count) {
    try (BucketSide side = new BucketSide(rig, 1, true, Duration.ofSeconds(1))) {
      rig.measureOnce(new Contender(count + " files", side, count));
      double heap = rig.liveHeapBytes() / 1e6;
      return new Kept(side.offsetBytes(), heap);
    }
  }
}
