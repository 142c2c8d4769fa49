package dev.spanline.source.lineage;

import dev.spanline.source.lineage.Handovers.Grant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;

/** The states of all tasks in one epoch, put together. */
final class EpochState {
  private final List<TaskState> states;
  private final List<Grant> pending = new ArrayList<>();
  private final List<Work> outstanding = new ArrayList<>();
  private final Map<String, Long> finished = new HashMap<>();

  EpochState(List<TaskState> states) {
    this.states = states;
    for (TaskState state : states) {
      outstanding.addAll(state.work());
      finished.putAll(state.handovers().finished());
      for (Grant grant : state.handovers().grants()) {
        if (!states.get(grant.task()).handovers().hasAdopted(grant.work())) {
          pending.add(grant);
          outstanding.add(grant.work());
        }
      }
    }
  }

  /**
   * False if the states cannot all belong to one history. That takes a worker that wrote offsets
   * after its task was replaced, which only exactly-once prevents, or an edit by hand.
   */
  boolean isConsistent() {
    long highestHorizon =
        states.stream().mapToLong(state -> state.handovers().gcHorizon()).max().orElseThrow();
    return oldestCanRun()
        && watermarks().getMin() >= highestHorizon
        && times(Work.class).getMin() > watermarks().getMax()
        && outstanding.stream().map(Work::id).distinct().count() == outstanding.size();
  }

  /** Parents are older than their children, so if all the oldest wait, their parents are lost. */
  private boolean oldestCanRun() {
    long oldest = times(StreamPartition.class).getMin();
    for (Work work : outstanding) {
      if (work instanceof StreamPartition partition
          && partition.time() == oldest
          && partition.waits().stream()
              .filter(Wait.ForParent.class::isInstance)
              .allMatch(this::isParentFinished)) {
        return true;
      }
    }
    return false;
  }

  /** Everything that is left to read, whoever has it. */
  List<Work> outstanding() {
    return outstanding;
  }

  List<Work> pendingFor(int task) {
    return pending.stream().filter(grant -> grant.task() == task).map(Grant::work).toList();
  }

  Map<String, Long> finished() {
    return finished;
  }

  boolean isParentFinished(Wait wait) {
    return wait instanceof Wait.ForParent parent && finished.containsKey(parent.id());
  }

  LongSummaryStatistics times(Class<? extends Work> kind) {
    return Work.times(outstanding, kind);
  }

  LongSummaryStatistics watermarks() {
    return states.stream().mapToLong(TaskState::watermark).summaryStatistics();
  }

  /** How much work of one kind each task has, or is about to take. */
  int[] loads(Class<? extends Work> kind) {
    int[] loads = new int[states.size()];
    for (int task = 0; task < loads.length; task++) {
      loads[task] = (int) states.get(task).work().stream().filter(kind::isInstance).count();
    }
    pending.stream().filter(grant -> kind.isInstance(grant.work())).forEach(g -> loads[g.task()]++);
    return loads;
  }

  /** Every range that any state mentions: if they contradict each other, any may be unfinished. */
  Stream<SnapshotRange> mentionedRanges() {
    return states.stream()
        .flatMap(
            one ->
                Stream.concat(
                    one.work().stream(), one.handovers().grants().stream().map(Grant::work)))
        .filter(SnapshotRange.class::isInstance)
        .map(SnapshotRange.class::cast);
  }
}
