package dev.spanline.sandbox.bench.scenario;

import static java.util.Objects.requireNonNull;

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
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Commits to a new emulator, which all sides read at the same time. */
final class LatencyRound {
  /** Long enough for Debezium to catch up between two changes of partition. */
  private static final Duration PARTITION_LIFE = Duration.ofSeconds(5);

  private static final Duration COMMIT_INTERVAL = Duration.ofMillis(110);
  private static final int WARM_UP_COMMITS = 10;

  /** The emulator slows as a stream grows. At twice this, it can fall behind for every reader. */
  private static final int MEASURED_COMMITS = 200;

  /** Without the timestamp column, whose fraction the emulator's change records drop. */
  private final Workload workload =
      new Workload(Shape.USUAL.withColumns(8).withRowsPerTransaction(1));

  private final List<Instant> commits = new ArrayList<>();
  private final Rig rig;
  private final int warmUp;

  /** Each commit's, in milliseconds. */
  record Delays(List<Long> spanline, List<Long> debezium, List<Long> emulator) {}

  private LatencyRound(Rig rig) {
    this.rig = rig;
    warmUp = rig.effort().scaled(WARM_UP_COMMITS);
  }

  static Delays run(Rig rig) {
    try (Resources resources = new Resources()) {
      return new LatencyRound(rig).measure(resources);
    }
  }

  private Delays measure(Resources resources) {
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
    Delays delays =
        new Delays(
            delays(spanline),
            delays(debezium),
            delays(id -> requireNonNull(direct.deliveries().get(commits.get(id))).toEpochMilli()));
    System.err.printf(
        "  %d commits, %d partitions; slowest: Spanline %d ms, Debezium %d ms, emulator %d ms%n",
        commits.size(),
        direct.partitionsSeen(),
        Collections.max(delays.spanline()),
        Collections.max(delays.debezium()),
        Collections.max(delays.emulator()));
    return delays;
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

  private List<Long> delays(ChangeTopics topics) {
    topics.check(commits.size(), true);
    return delays(topics.arrivalMillis()::get);
  }

  private List<Long> delays(IntToLongFunction arrivalMillis) {
    return IntStream.range(1 + warmUp, commits.size())
        .mapToObj(id -> arrivalMillis.applyAsLong(id) - commits.get(id).toEpochMilli())
        .toList();
  }
}
