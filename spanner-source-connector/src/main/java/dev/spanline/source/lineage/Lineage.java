package dev.spanline.source.lineage;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.protobuf.ListValue;
import dev.spanline.source.lineage.EpochTracker.Assignment;
import dev.spanline.source.lineage.Handovers.Grant;
import dev.spanline.source.lineage.StreamPartition.ChildPartition;
import dev.spanline.source.lineage.Wait.ForParent;
import dev.spanline.source.lineage.Wait.ForTask;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One task's live {@link TaskState} in one epoch. It keeps each key in order by running a child
 * only when all its parents are finished.
 *
 * <p>A parent in the same task counts at once, since no offset can be stored that has the child's
 * records without the parent's. A parent in another task counts when that task's stored offset says
 * so. Of a merged child's parents, the one with the lowest id creates the child.
 */
public final class Lineage {
  private final int task;
  private final EpochSettings settings;
  private final long epoch;
  private final long end;
  private final Map<String, Work> work = new LinkedHashMap<>();
  private final GenerationBarrier generations;
  private SnapshotBarrier snapshot = SnapshotBarrier.CLOSED;
  private Handovers handovers;
  private long watermark;
  private List<TaskState> storedStates;
  private @Nullable LazyOffset offset;
  private boolean needsRefresh = true;
  private boolean offsetIsUrgent = true;

  Lineage(Assignment assignment, TaskState stored) {
    this.task = assignment.task();
    this.end = assignment.end();
    this.generations = new GenerationBarrier(assignment.emulator());
    this.settings = stored.settings();
    this.epoch = stored.epoch();
    this.handovers = stored.handovers();
    this.watermark = stored.watermark();
    this.storedStates = Collections.nCopies(settings.tasks(), TaskState.empty(settings, epoch));
    stored.work().forEach(one -> work.put(one.id(), one));
  }

  /** The offset for a record: it says that this record and all earlier ones are published. */
  public Map<String, Object> offset() {
    if (offset == null) {
      offset = new LazyOffset(state());
    }
    return offset;
  }

  /** Whether work has begun, ended or changed hands since {@link #markOffsetSent}. */
  public boolean isOffsetUrgent() {
    return offsetIsUrgent;
  }

  public void markOffsetSent() {
    offsetIsUrgent = false;
  }

  /** All the work of this task, whether it can run or not. */
  public Collection<Work> owned() {
    return Collections.unmodifiableCollection(work.values());
  }

  public Work get(String id) {
    return requireNonNull(work.get(id));
  }

  /** No change after this time may be published for now. It never falls. */
  public long streamLimit() {
    return snapshot.streamLimit();
  }

  /** The work that may be read, as of the last {@link #refresh}. */
  public List<Work> runnable() {
    if (work.values().stream().anyMatch(Lineage::isWaitingRoot)) {
      return List.of();
    }
    return work.values().stream()
        .filter(one -> !(one instanceof StreamPartition partition && partition.isWaiting()))
        .filter(snapshot::allows)
        .toList();
  }

  public boolean needsRefresh() {
    return needsRefresh;
  }

  /** Works out what follows from the progress so far: waits end, and the barriers move. */
  public void refresh() {
    reconcile();
    needsRefresh = false;
  }

  /** Records progress within a partition or a range. */
  public void advance(Work moved) {
    work.put(moved.id(), moved);
    offset = offset == null || offset.isFull() ? null : offset.then(moved);
    if (moved instanceof StreamPartition
        && (moved.time() > streamLimit() || generations.isAffectedBy(moved))) {
      restructured();
    }
  }

  /** Records that a partition has ended, and that all its changes have been handed to Connect. */
  public void finish(StreamPartition parent, Collection<ChildPartition> children) {
    work.remove(parent.id());
    Map<String, Work> created = new LinkedHashMap<>();
    for (ChildPartition child : children) {
      NavigableSet<String> parents = new TreeSet<>(List.of(parent.id()));
      long start = child.start();
      if (parent.isRoot()) {
        start = Math.max(start, parent.time());
      } else {
        child.parentTokens().forEach(token -> parents.add(Work.idOf(token)));
      }
      String id = Work.idOf(child.token());
      if (parent.id().equals(parents.pollFirst())) {
        created.put(id, newChild(child.token(), start, parents));
      } else if (work.get(id) instanceof StreamPartition waiting) {
        work.put(id, waiting.without(new ForParent(parent.id())::equals));
      } else {
        handovers = handovers.withFinished(parent.id(), start);
      }
    }
    place(created.values());
  }

  /** Records that all rows of a range have been handed to Connect. */
  public void finish(SnapshotRange range) {
    work.remove(range.id());
    restructured();
  }

  /** Replaces a range by the pieces between {@code keys}, which are in key order. */
  public void split(SnapshotRange range, List<ListValue> keys) {
    work.remove(range.id());
    place(range.splitAt(keys));
  }

  /** Moves what is left of the snapshot to a later time. Other tasks follow when they see it. */
  public void postponeSnapshot(long time) {
    for (Work one : List.copyOf(work.values())) {
      if (one instanceof SnapshotRange range && range.time() < time) {
        work.put(range.id(), range.notBefore(time));
        restructured();
      }
    }
  }

  long epoch() {
    return epoch;
  }

  /** Learns from the stored offsets; false if they contradict each other or this task's state. */
  boolean observe(StoredOffsets stored) {
    storedStates = stored.statesOf(settings, epoch);
    endWaits(wait -> wait instanceof ForTask other && stored.hasState(other.task(), epoch));
    needsRefresh = true;
    return reconcile();
  }

  /** The stored states of the other tasks, with the live one of this task. */
  EpochState epochState() {
    List<TaskState> states = new ArrayList<>(storedStates);
    states.set(task, state());
    return new EpochState(states);
  }

  /** Keeps new work, or grants it to other tasks. */
  void place(Collection<? extends Work> added) {
    List<Grant> grants = new ArrayList<>();
    for (Grant grant : Balancer.assign(added, task, epochState())) {
      if (grant.task() == task) {
        work.put(grant.work().id(), grant.work());
      } else {
        grants.add(grant);
      }
    }
    handovers = handovers.withGrants(grants);
    restructured();
  }

  private StreamPartition newChild(String token, long start, Set<String> otherParents) {
    List<Wait> waits = new ArrayList<>();
    if (generations.holds(start, work.values())) {
      waits.add(GenerationBarrier.WAIT);
    }
    Sets.difference(otherParents, handovers.finished().keySet())
        .forEach(id -> waits.add(new ForParent(id)));
    return StreamPartition.of(token, ResumePoint.at(start), waits);
  }

  private boolean reconcile() {
    generations.update(work.values());
    if (generations.isOpen()) {
      endWaits(GenerationBarrier.WAIT::equals);
    }
    EpochState all = epochState();
    // An epoch's work all starts out in task 0's state, so without that the picture has holes.
    boolean complete = task == 0 || storedStates.get(0).watermark() > 0;
    if (!complete || !all.isConsistent()) {
      return false;
    }
    List<Work> granted = all.pendingFor(task);
    if (!granted.isEmpty()) {
      granted.forEach(one -> work.put(one.id(), one));
      handovers = handovers.withAdopted(granted);
      restructured();
    }
    endWaits(all::isParentFinished);
    LongSummaryStatistics ranges = all.times(SnapshotRange.class);
    postponeSnapshot(ranges.getMax());
    all = epochState();
    snapshot = SnapshotBarrier.of(all, end);
    watermark = all.times(Work.class).getMin() - 1;
    handovers = handovers.withoutGarbage(all.watermarks().getMin(), ranges.getCount() > 0);
    offset = null;
    return true;
  }

  private void endWaits(Predicate<Wait> isOver) {
    for (Map.Entry<String, Work> entry : work.entrySet()) {
      if (entry.getValue() instanceof StreamPartition partition
          && partition.waits().stream().anyMatch(isOver)) {
        entry.setValue(partition.without(isOver));
        restructured();
      }
    }
  }

  private static boolean isWaitingRoot(Work one) {
    return one instanceof StreamPartition root && root.isRoot() && root.isWaiting();
  }

  private void restructured() {
    offset = null;
    needsRefresh = true;
    offsetIsUrgent = true;
  }

  private TaskState state() {
    return new TaskState(settings, epoch, watermark, List.copyOf(work.values()), handovers);
  }
}
