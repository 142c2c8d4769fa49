package dev.spanline.sandbox.bench.scenario;

import static dev.spanline.sandbox.bench.report.Result.Unit.MILLIS;
import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import dev.spanline.sandbox.bench.report.Report;
import dev.spanline.sandbox.bench.report.Result.Rival;
import dev.spanline.sandbox.bench.rig.Rig;
import dev.spanline.sandbox.bench.side.ChangeTopics;
import dev.spanline.sandbox.bench.side.Format;
import dev.spanline.sandbox.bench.side.Mutations;
import dev.spanline.sandbox.bench.side.Source;
import dev.spanline.sandbox.process.Resources;
import dev.spanline.sandbox.process.Waiting;
import dev.spanline.sandbox.spanner.SpannerEmulator;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.workload.Shape;
import dev.spanline.sandbox.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** From commit to Kafka on the emulator. All sides read the same commits, at the same time. */
final class SourceLatency {
  /** Long enough for Debezium to catch up between two changes of partition. */
  private static final Duration PARTITION_LIFE = Duration.ofSeconds(5);

  /** The emulator slows as a stream grows: after some 2,000 commits, every reader falls behind. */
  private static final Duration COMMIT_INTERVAL = Duration.ofMillis(70);

  private static final int WARM_UP_COMMITS = 100;
  private static final int MEASURED_COMMITS = 800;
  private static final String EMULATOR = "Emulator's own delivery";
  private static final List<Percentile> PERCENTILES =
      List.of(new Percentile(50, 1), new Percentile(99, 5));

  /** Without the timestamp column, whose fraction the emulator's change records drop. */
  private final Workload workload =
      new Workload(Shape.USUAL.withColumns(8).withRowsPerTransaction(1));

  private final List<Instant> commits = new ArrayList<>();
  private final Rig rig;
  private final int warmUp;

  private record Percentile(int rank, double required) {}

  private SourceLatency(Rig rig) {
    this.rig = rig;
    warmUp = rig.effort().scaled(WARM_UP_COMMITS);
  }

  /** {@code variant} is how the titles end. Variants have no goals. */
  static void run(Rig rig, Report report, String variant) {
    try (Resources resources = new Resources()) {
      new SourceLatency(rig).measure(resources, report, variant);
    }
  }

  private void measure(Resources resources, Report report, String variant) {
    TestDatabase database =
        resources
            .add(new SpannerEmulator(PARTITION_LIFE))
            .instance()
            .createDatabase(workload.createTables().get(0), Source.createStream("NEW_ROW"));
    Instant start = commit(database);
    ChangeTopics spanline = resources.add(new ChangeTopics(rig, workload, Format.JSON));
    ChangeTopics debezium = resources.add(new ChangeTopics(rig, workload, Format.JSON));
    DirectReader direct = resources.add(new DirectReader(database.newClient(), start));
    List<Connector> connectors =
        List.of(
            resources.add(Source.SPANLINE.deploy(rig, spanline, database.settings(), start)),
            resources.add(Source.DEBEZIUM.deploy(rig, debezium, database.settings(), start)));
    Runnable catchUp =
        () -> {
          connectors.get(0).await("every change", () -> spanline.holds(commits.size()));
          connectors.get(1).await("every change", () -> debezium.holds(commits.size()));
          Waiting.until("every delivery", () -> direct.deliveries().size() == commits.size());
        };

    catchUp.run();
    write(database, warmUp + rig.effort().scaled(MEASURED_COMMITS));
    catchUp.run();
    System.err.printf("  %d commits, %d partitions%n", commits.size(), direct.partitionsSeen());
    long[] ours = delays(spanline);
    long[] theirs = delays(debezium);
    long[] floor =
        delays(id -> requireNonNull(direct.deliveries().get(commits.get(id))).toEpochMilli());
    for (Percentile percentile : PERCENTILES) {
      int rank = percentile.rank();
      Rival rival = Rival.reported(SourceThroughput.DEBEZIUM, at(rank, theirs));
      Rival least = Rival.reported(EMULATOR, at(rank, floor));
      report.add(
          "Source, commit to Kafka, p" + rank + variant,
          MILLIS,
          at(rank, ours),
          variant.isEmpty() ? rival.must(percentile.required()) : rival,
          variant.isEmpty() ? least.aim(1) : least);
    }
  }

  private static double at(int rank, long[] millis) {
    return Quantiles.percentiles().index(rank).compute(millis);
  }

  private void write(TestDatabase database, int count) {
    long due = System.nanoTime();
    for (int written = 0; written < count; written++) {
      due += COMMIT_INTERVAL.toNanos();
      LockSupport.parkNanos(due - System.nanoTime());
      commit(database);
    }
  }

  private Instant commit(TestDatabase database) {
    Instant at = database.write(Mutations.data(workload, commits.size()));
    commits.add(at);
    return at;
  }

  private long[] delays(ChangeTopics topics) {
    topics.check(commits.size(), true);
    return delays(topics.arrivalMillis()::get);
  }

  private long[] delays(IntToLongFunction arrivalMillis) {
    return IntStream.range(1 + warmUp, commits.size())
        .mapToLong(id -> arrivalMillis.applyAsLong(id) - commits.get(id).toEpochMilli())
        .toArray();
  }
}
