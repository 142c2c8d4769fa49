package dev.spanline.source.lineage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.source.lineage.EpochTracker.Assignment;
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

  enum Endpoint {
    /** Keys can move between unrelated partitions, and the tasks know it. */
    EMULATOR,
    /** Keys move only from parent to child, and the tasks rely on it. */
    SPANNER,
    /** Spanner, read at first with the waits for generations, as the first release did. */
    SPANNER_AFTER_UPGRADE,
    /** The emulator's moves with no waits for generations, to show that the checks notice. */
    UNDECLARED_EMULATOR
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

  /** How many stored offsets held a wait for a generation. */
  int generationWaits;

  /** Whether the offsets held such a wait when the tasks were upgraded. */
  boolean upgradedWhileWaiting;

  private final Endpoint endpoint;
  private boolean waitsForGenerations;
  private final OptionalLong start;
  private final boolean initialSnapshot;
  private final List<SimulatedTask> tasks = new ArrayList<>();
  private final List<SimulatedTask> zombies = new ArrayList<>();
  private EpochSettings settings;

  Simulation(long seed, Worker worker, Endpoint endpoint) {
    this.endpoint = endpoint;
    this.waitsForGenerations =
        endpoint == Endpoint.EMULATOR || endpoint == Endpoint.SPANNER_AFTER_UPGRADE;
    this.random = new Random(seed);
    this.worker = worker;
    boolean hopping = random.nextInt(5) == 0 && endpoint == Endpoint.EMULATOR;
    this.history = new History(random, hopping || endpoint == Endpoint.UNDECLARED_EMULATOR);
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
      upgradeIfDue();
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
    TaskState state = OffsetFormat.decode(offset);
    generationWaits += holdsGenerationWait(offset) ? 1 : 0;
    if (start.isEmpty() && owedFrom == Long.MAX_VALUE) {
      // Until it is stored, a crash chooses a new start.
      owedFrom = new EpochState(statesBeside(state)).times(StreamPartition.class).getMin();
    }
    for (Change change : history.changes) {
      boolean claimed = change.time() >= owedFrom && change.time() <= state.watermark();
      if (claimed && !published.contains(change)) {
        throw new AssertionError(change + " is behind a stored watermark, but not published.");
      }
    }
  }

  private List<TaskState> statesBeside(TaskState lead) {
    return new StoredOffsets(offsets).statesOf(lead.settings(), lead.epoch());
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
      restartAll(settings.snapshotRequest());
    } else if (fault == 11 && !initialSnapshot && settings.snapshotRequest().isEmpty()) {
      snapshotOwedFrom = now;
      restartAll("t");
    } else if (fault < 15) {
      oldestVersion = now;
    } else if (fault < 25 && !zombies.isEmpty()) {
      zombies.remove(0);
    }
  }

  private void upgradeIfDue() {
    if (endpoint == Endpoint.SPANNER_AFTER_UPGRADE
        && waitsForGenerations
        && offsets.values().stream().anyMatch(Simulation::holdsGenerationWait)) {
      waitsForGenerations = false;
      upgradedWhileWaiting = true;
      for (int task = 0; task < tasks.size(); task++) {
        retire(tasks.set(task, newTask(task)));
      }
    }
  }

  private static boolean holdsGenerationWait(Map<String, Object> offset) {
    return offset.get("work").toString().contains("\"@\"");
  }

  private void restartAll(String request) {
    tasks.forEach(this::retire);
    tasks.clear();
    settings = new EpochSettings("stream", 1 + random.nextInt(4), request);
    for (int task = 0; task < settings.tasks(); task++) {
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
    List<String> requested = settings.snapshotRequest().isEmpty() ? List.of() : List.of("t");
    return new SimulatedTask(
        this,
        new Assignment(
            task, settings, now, start, Nanos.NEVER, initial, requested, waitsForGenerations));
  }

  /** Whether all is read, and the offsets hold nothing but the partitions that are live. */
  private boolean isQuiet() {
    now++;
    TaskState lead = new StoredOffsets(offsets).state(0);
    if (lead == null || !lead.settings().equals(settings)) {
      return false;
    }
    int partitions = 0;
    for (TaskState state : statesBeside(lead)) {
      Handovers kept = state.handovers();
      int leftovers = kept.grants().size() + kept.adopted().size() + kept.finished().size();
      if (state.watermark() <= History.LAST + 1 || leftovers > 0) {
        return false;
      }
      partitions += state.work().size();
    }
    return partitions == history.liveAt(now).size();
  }
}
