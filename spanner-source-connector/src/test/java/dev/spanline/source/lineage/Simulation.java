package dev.spanline.source.lineage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.source.lineage.Coordinator.Assignment;
import dev.spanline.source.lineage.History.Change;
import dev.spanline.source.time.Nanos;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;

/** Runs tasks over a random history, with crashes, changes of task count, and snapshots. */
final class Simulation {
  enum Worker {
    EXACTLY_ONCE,
    AT_LEAST_ONCE,
    /** At least once, and a replaced task goes on publishing and storing offsets for a while. */
    WITH_ZOMBIES,
    /** Stores offsets of records that were never acknowledged, to show that the checks notice. */
    CARELESS
  }

  private static final int MOST_CALM_STEPS = 200_000;

  final Random random;
  final Worker worker;
  final History history;
  final Map<Integer, Map<String, Object>> offsets = new HashMap<>();
  final List<Change> topic = new ArrayList<>();
  private final Set<Change> published = new HashSet<>();
  long now = History.FIRST + 5;
  long oldestVersion;

  /** Every change from this time on must be published. */
  long owedFrom = Long.MAX_VALUE;

  /** If not zero, every key must have a snapshot row of this time or later. */
  long snapshotOwedFrom;

  private final OptionalLong start;
  private final boolean initialSnapshot;
  private final List<SimulatedTask> tasks = new ArrayList<>();
  private final List<SimulatedTask> zombies = new ArrayList<>();
  private Terms terms;

  Simulation(long seed, Worker worker) {
    this.random = new Random(seed);
    this.worker = worker;
    this.history = new History(random, random.nextInt(5) == 0);
    // With zombies there can be two first starts, and no telling which was meant.
    boolean given = worker == Worker.WITH_ZOMBIES || random.nextBoolean();
    this.start = given ? OptionalLong.of(History.FIRST + 2) : OptionalLong.empty();
    this.initialSnapshot = random.nextInt(3) == 0;
    this.owedFrom = start.orElse(Long.MAX_VALUE);
    this.snapshotOwedFrom = initialSnapshot ? History.FIRST : 0;
    restartAll("");
  }

  /** Lets faults happen while the history unfolds, then lets the tasks finish in peace. */
  Simulation run() {
    int stepsPerTick = 5 + random.nextInt(40);
    while (now <= History.LAST) {
      for (int i = 0; i < stepsPerTick; i++) {
        stepOne();
      }
      now++;
      disturb();
    }
    zombies.clear();
    for (int steps = 0; !isQuiet(); steps += 50) {
      assertThat(steps).as("steps without the tasks finishing").isLessThan(MOST_CALM_STEPS);
      for (int i = 0; i < 50; i++) {
        stepOne();
      }
    }
    return this;
  }

  void store(int task, Map<String, Object> offset) {
    offsets.put(task, offset);
    Ledger ledger = OffsetFormat.decode(offset);
    if (start.isEmpty() && owedFrom == Long.MAX_VALUE) {
      // Until it is stored, a crash chooses a new start.
      owedFrom = new View(ledgersBeside(ledger)).times(StreamPartition.class).getMin();
    }
    for (Change change : history.changes) {
      boolean claimed = change.time() >= owedFrom && change.time() <= ledger.watermark();
      if (claimed && !published.contains(change)) {
        throw new AssertionError(change + " is behind a stored watermark, but not published.");
      }
    }
  }

  private List<Ledger> ledgersBeside(Ledger lead) {
    return new StoredOffsets(offsets).ledgersOf(lead.terms(), lead.epoch());
  }

  void publish(Change change) {
    topic.add(change);
    published.add(change);
  }

  private void stepOne() {
    int chosen = random.nextInt(tasks.size() + zombies.size());
    (chosen < tasks.size() ? tasks.get(chosen) : zombies.get(chosen - tasks.size())).step();
  }

  private void disturb() {
    int fault = random.nextInt(100);
    if (fault < 8) {
      int task = random.nextInt(tasks.size());
      retire(tasks.set(task, newTask(task)));
    } else if (fault < 11) {
      restartAll(terms.request());
    } else if (fault == 11 && !initialSnapshot && terms.request().isEmpty()) {
      snapshotOwedFrom = now;
      restartAll("t");
    } else if (fault < 15) {
      oldestVersion = now;
    } else if (fault < 25 && !zombies.isEmpty()) {
      zombies.remove(0);
    }
  }

  private void restartAll(String request) {
    tasks.forEach(this::retire);
    tasks.clear();
    terms = new Terms("stream", 1 + random.nextInt(4), request);
    for (int task = 0; task < terms.tasks(); task++) {
      tasks.add(newTask(task));
    }
  }

  private void retire(SimulatedTask task) {
    if (worker == Worker.WITH_ZOMBIES && random.nextBoolean()) {
      zombies.add(task);
    }
  }

  private SimulatedTask newTask(int task) {
    List<String> initial = initialSnapshot ? List.of("t") : List.of();
    List<String> requested = terms.request().isEmpty() ? List.of() : List.of("t");
    return new SimulatedTask(
        this, new Assignment(task, terms, now, start, Nanos.NEVER, initial, requested));
  }

  /** Whether all is read, and the offsets hold nothing but the partitions that are live. */
  private boolean isQuiet() {
    now++;
    Ledger lead = new StoredOffsets(offsets).ledger(0);
    if (lead == null || !lead.terms().equals(terms)) {
      return false;
    }
    int partitions = 0;
    for (Ledger ledger : ledgersBeside(lead)) {
      int leftovers = ledger.grants().size() + ledger.adopted().size() + ledger.finished().size();
      if (ledger.watermark() <= History.LAST + 1 || leftovers > 0) {
        return false;
      }
      partitions += ledger.work().size();
    }
    return partitions == history.liveAt(now).size();
  }
}
