package dev.spanline.source.lineage;

import dev.spanline.source.time.Nanos;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which epoch a task works in. An epoch is one sharing out of the work among the tasks.
 * Task 0 begins it by writing all the work into its own offset, which is stored whole or not at
 * all. The other tasks follow that offset, and disregard those of other epochs.
 *
 * <p>For example, in epoch 4 task 0 reads partition A, task 1 reads B and task 2 reads C, and
 * {@code tasks.max} falls to 2. Task 0 finds other settings in its stored offset, gathers A, B and
 * C where the three offsets left them, and begins epoch 5: it keeps A and C, and grants B to task
 * 1. If it crashes before that is stored, epoch 4 is intact and it does the same again. Task 1
 * reads nothing until it sees epoch 5 stored, and then adopts B. Task 2's offset is deleted last.
 */
public final class EpochTracker {
  private static final Logger LOG = LoggerFactory.getLogger(EpochTracker.class);

  /** Offsets are not read at one instant, so one odd reading proves nothing. */
  private static final int READINGS_THAT_PROVE_A_FAULT = 3;

  /**
   * What a task is asked to do.
   *
   * @param now Spanner's time when the task started
   * @param start the first commit time to publish if there are no offsets; empty for {@code now}
   * @param initialTables the tables to snapshot if there are no offsets
   * @param requestedTables the tables to snapshot if the request in {@code settings} is new
   * @param emulator whether the stream needs the {@link GenerationBarrier}
   */
  public record Assignment(
      int task,
      EpochSettings settings,
      long now,
      OptionalLong start,
      long end,
      List<String> initialTables,
      List<String> requestedTables,
      boolean emulator) {}

  private final Assignment assignment;
  private final EpochSettings settings;
  private @Nullable Lineage lineage;
  private int faultyReadings;

  public EpochTracker(Assignment assignment) {
    this.assignment = assignment;
    this.settings = assignment.settings();
  }

  /**
   * Takes in a fresh reading of the offsets and returns the lineage to work from: null until task 0
   * has begun an epoch, and a new object whenever all reading must start over.
   */
  public @Nullable Lineage observe(StoredOffsets stored) {
    Lineage current = assignment.task() == 0 ? lead(stored) : follow(stored);
    if (current != null) {
      boolean sound = current.observe(stored) && stored.highestEpoch() <= current.epoch();
      faultyReadings = sound ? 0 : faultyReadings + 1;
    }
    lineage = current;
    return current;
  }

  private @Nullable Lineage follow(StoredOffsets stored) {
    TaskState lead = stored.state(0);
    if (lead == null || !lead.settings().equals(settings)) {
      return lineage;
    }
    if (lineage != null && lead.epoch() <= lineage.epoch()) {
      return lineage;
    }
    TaskState own = stored.statesOf(settings, lead.epoch()).get(assignment.task());
    return new Lineage(assignment, own);
  }

  private Lineage lead(StoredOffsets stored) {
    if (lineage != null) {
      long epoch = Math.max(stored.highestEpoch(), lineage.epoch()) + 1;
      return faultyReadings < READINGS_THAT_PROVE_A_FAULT
          ? lineage
          : recover(epoch, lineage.epochState(), List.of());
    }
    long next = stored.highestEpoch() + 1;
    TaskState own = stored.state(0);
    if (own == null) {
      return begin(next, firstWork(stored.rewind()), Map.of());
    }
    if (own.settings().equals(settings)) {
      return new Lineage(assignment, own);
    }
    if (!own.settings().stream().equals(settings.stream())) {
      throw new ConnectException(
          "The connector's offsets belong to %s, not to %s. Use a new connector name, or reset or rewind the offsets."
              .formatted(own.settings().stream(), settings.stream()));
    }
    EpochState all = new EpochState(stored.statesOf(own.settings(), own.epoch()));
    // A snapshot must not be older than a change that is published already, and a task of the old
    // epoch may have read past `now` before it stopped.
    long time = Math.max(assignment.now(), all.times(Work.class).getMax());
    List<Work> requested =
        own.settings().snapshotRequest().equals(settings.snapshotRequest())
            ? List.of()
            : requested(time);
    return all.isConsistent() ? regroup(next, all, requested) : recover(next, all, requested);
  }

  private List<Work> firstWork(OptionalLong rewind) {
    List<Work> work = new ArrayList<>(requested(assignment.now()));
    OptionalLong given = rewind.isPresent() ? rewind : assignment.start();
    // A start of "now" is stored before it is used, or a crash would skip to a later "now".
    List<Wait> waits = given.isPresent() ? List.of() : List.of(new Wait.ForTask(0));
    long start = given.orElse(assignment.now() + 1);
    work.add(StreamPartition.root(start, waits));
    if (rewind.isEmpty()) {
      assignment.initialTables().stream()
          .filter(table -> !assignment.requestedTables().contains(table))
          .forEach(table -> work.add(SnapshotRange.whole(table, start - 1)));
    }
    LOG.info(
        "Starting the stream at {}{}.",
        Nanos.text(start),
        waits.isEmpty() ? "" : ", once the worker has stored that time in its next offset flush");
    return work;
  }

  private List<Work> requested(long time) {
    return assignment.requestedTables().stream()
        .<Work>map(table -> SnapshotRange.whole(table, time))
        .toList();
  }

  /**
   * Takes over all unfinished work exactly where it stands, to spread it under the new settings.
   */
  private Lineage regroup(long epoch, EpochState all, List<Work> requested) {
    List<Work> work = new ArrayList<>(requested);
    for (Work one : notRequested(all.outstanding(), requested)) {
      work.add(
          one instanceof StreamPartition partition
              ? partition.without(wait -> partition.isRoot() || all.isParentFinished(wait))
              : one);
    }
    return begin(epoch, work, all.finished());
  }

  /** Starts over from the watermark, once every task has stopped working in the old epoch. */
  private Lineage recover(long epoch, EpochState all, List<Work> requested) {
    long unpublished = all.watermarks().getMax() + 1;
    // An initial snapshot is read at start - 1, so while it runs the watermark is start - 2.
    // Going on from just after that would publish changes from before the start.
    boolean beforeStart = assignment.start().equals(OptionalLong.of(unpublished + 1));
    long start =
        beforeStart && !assignment.initialTables().isEmpty() ? unpublished + 1 : unpublished;
    LOG.warn(
        "The tasks' offsets contradict each other, as when a replaced task still writes them. Reading again from {}: nothing is lost, but changes since then are repeated.",
        Nanos.text(start));
    List<Wait> waits =
        IntStream.range(0, settings.tasks()).<Wait>mapToObj(Wait.ForTask::new).toList();
    Map<String, Work> ranges = new LinkedHashMap<>();
    all.mentionedRanges().forEach(range -> ranges.put(range.id(), range.notBefore(start)));
    List<Work> work = new ArrayList<>(requested);
    work.addAll(notRequested(ranges.values(), requested));
    work.add(StreamPartition.root(start, waits));
    return begin(epoch, work, Map.of());
  }

  /** A new request covers its whole table, so what is left of an earlier one would repeat rows. */
  private List<Work> notRequested(Collection<Work> unfinished, List<Work> requested) {
    Set<String> tables = requested.isEmpty() ? Set.of() : Set.copyOf(assignment.requestedTables());
    return unfinished.stream()
        .filter(one -> !(one instanceof SnapshotRange range && tables.contains(range.table())))
        .toList();
  }

  private Lineage begin(long epoch, List<Work> work, Map<String, Long> finished) {
    List<String> tables =
        work.stream()
            .filter(SnapshotRange.class::isInstance)
            .map(range -> ((SnapshotRange) range).table())
            .distinct()
            .toList();
    if (!tables.isEmpty()) {
      LOG.info("The snapshot has these tables to read: {}.", tables);
    }
    long watermark = work.stream().mapToLong(Work::time).min().orElseThrow() - 1;
    TaskState first =
        new TaskState(settings, epoch, watermark, List.of(), Handovers.finishedOnly(finished));
    Lineage begun = new Lineage(assignment, first);
    begun.place(work);
    return begun;
  }
}
