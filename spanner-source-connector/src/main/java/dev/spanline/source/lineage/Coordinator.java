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
 * Decides which epoch a task works in. Task 0 begins each epoch by writing all the work into its
 * own ledger, which is stored whole or not at all; the other tasks follow that ledger and disregard
 * those of other epochs.
 */
public final class Coordinator {
  private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);

  /** Ledgers are not read at one instant, so one odd reading proves nothing. */
  private static final int READINGS_THAT_PROVE_A_FAULT = 3;

  /**
   * What a task is asked to do.
   *
   * @param now Spanner's time when the task started
   * @param start the first commit time to publish if there are no offsets; empty for {@code now}
   * @param initialTables the tables to snapshot if there are no offsets
   * @param requestedTables the tables to snapshot if the request in {@code terms} is new
   */
  public record Assignment(
      int task,
      Terms terms,
      long now,
      OptionalLong start,
      long end,
      List<String> initialTables,
      List<String> requestedTables) {}

  private final Assignment assignment;
  private final Terms terms;
  private @Nullable Lineage lineage;
  private int faultyReadings;

  public Coordinator(Assignment assignment) {
    this.assignment = assignment;
    this.terms = assignment.terms();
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
    Ledger lead = stored.ledger(0);
    if (lead == null || !lead.terms().equals(terms)) {
      return lineage;
    }
    if (lineage != null && lead.epoch() <= lineage.epoch()) {
      return lineage;
    }
    Ledger own = stored.ledgersOf(terms, lead.epoch()).get(assignment.task());
    return new Lineage(assignment.task(), own, assignment.end());
  }

  private Lineage lead(StoredOffsets stored) {
    if (lineage != null) {
      long epoch = Math.max(stored.highestEpoch(), lineage.epoch()) + 1;
      return faultyReadings < READINGS_THAT_PROVE_A_FAULT
          ? lineage
          : recover(epoch, lineage.view(), List.of());
    }
    long next = stored.highestEpoch() + 1;
    Ledger own = stored.ledger(0);
    if (own == null) {
      return begin(next, firstWork(stored.rewind()), Map.of());
    }
    if (own.terms().equals(terms)) {
      return new Lineage(0, own, assignment.end());
    }
    if (!own.terms().stream().equals(terms.stream())) {
      throw new ConnectException(
          "The connector's offsets belong to %s, not to %s. Use a new connector name, or reset or rewind the offsets."
              .formatted(own.terms().stream(), terms.stream()));
    }
    View view = new View(stored.ledgersOf(own.terms(), own.epoch()));
    // A task of the old epoch may have got past `now` before it stopped.
    long time = Math.max(assignment.now(), view.times(Work.class).getMax());
    List<Work> requested =
        own.terms().request().equals(terms.request()) ? List.of() : requested(time);
    return view.isConsistent() ? regroup(next, view, requested) : recover(next, view, requested);
  }

  private List<Work> firstWork(OptionalLong rewind) {
    List<Work> work = new ArrayList<>(requested(assignment.now()));
    OptionalLong given = rewind.isPresent() ? rewind : assignment.start();
    // A start that is not given is stored before it is used; else a crash would choose another.
    List<String> seats = given.isPresent() ? List.of() : List.of(StreamPartition.seat(0));
    long start = given.orElse(assignment.now() + 1);
    work.add(StreamPartition.root(start, seats));
    if (rewind.isEmpty()) {
      assignment.initialTables().stream()
          .filter(table -> !assignment.requestedTables().contains(table))
          .forEach(table -> work.add(SnapshotRange.whole(table, start - 1)));
    }
    LOG.info(
        "Starting the stream at {}{}.",
        Nanos.text(start),
        seats.isEmpty() ? "" : ", once the worker has stored that time in its next offset flush");
    return work;
  }

  private List<Work> requested(long time) {
    return assignment.requestedTables().stream()
        .<Work>map(table -> SnapshotRange.whole(table, time))
        .toList();
  }

  /** Takes over all unfinished work exactly where it stands, to spread it under the new terms. */
  private Lineage regroup(long epoch, View view, List<Work> requested) {
    List<Work> work = new ArrayList<>(requested);
    for (Work one : notRequested(view.outstanding(), requested)) {
      work.add(
          one instanceof StreamPartition partition
              ? partition.releasedFrom(id -> partition.isRoot() || view.finished().containsKey(id))
              : one);
    }
    return begin(epoch, work, view.finished());
  }

  /** Starts over from the watermark, once every task has stopped working in the old epoch. */
  private Lineage recover(long epoch, View view, List<Work> requested) {
    long unpublished = view.watermarks().getMax() + 1;
    // An initial snapshot keeps the watermark back at its own time, which is just before the start.
    boolean beforeStart = assignment.start().equals(OptionalLong.of(unpublished + 1));
    long start =
        beforeStart && !assignment.initialTables().isEmpty() ? unpublished + 1 : unpublished;
    LOG.warn(
        "The tasks' offsets contradict each other, as when a replaced task still writes them. Reading again from {}: nothing is lost, but changes since then are repeated.",
        Nanos.text(start));
    List<String> seats = IntStream.range(0, terms.tasks()).mapToObj(StreamPartition::seat).toList();
    Map<String, Work> ranges = new LinkedHashMap<>();
    view.mentionedRanges().forEach(range -> ranges.put(range.id(), range.notBefore(start)));
    List<Work> work = new ArrayList<>(requested);
    work.addAll(notRequested(ranges.values(), requested));
    work.add(StreamPartition.root(start, seats));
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
    Ledger first = new Ledger(terms, epoch, watermark, 0, List.of(), List.of(), Map.of(), finished);
    Lineage begun = new Lineage(0, first, assignment.end());
    begun.place(work);
    return begun;
  }
}
