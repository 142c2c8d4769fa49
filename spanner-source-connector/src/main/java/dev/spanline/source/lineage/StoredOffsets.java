package dev.spanline.source.lineage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One reading of the connector's offsets. */
public final class StoredOffsets {
  private final Map<Integer, TaskState> states = new HashMap<>();
  private final OptionalLong rewind;

  /** Decodes the offsets of the tasks that have one, by task number. */
  public StoredOffsets(Map<Integer, ? extends Map<String, ?>> offsets) {
    Map<String, ?> lead = offsets.get(0);
    this.rewind = lead == null ? OptionalLong.empty() : OffsetFormat.rewindOf(lead);
    offsets.forEach(
        (task, offset) -> {
          if (task != 0 || rewind.isEmpty()) {
            states.put(task, OffsetFormat.decode(offset));
          }
        });
  }

  /**
   * The stored watermark of a task in the lineage's epoch: a fact that no crash takes back. There
   * is none while a snapshot has rows left, since those were committed before it.
   */
  public OptionalLong watermark(int task, Lineage lineage) {
    TaskState state = states.get(task);
    if (state == null || state.epoch() != lineage.epoch() || state.watermark() == 0) {
      return OptionalLong.empty();
    }
    EpochState all = new EpochState(statesOf(state.settings(), state.epoch()));
    boolean settled = all.isConsistent() && all.times(SnapshotRange.class).getCount() == 0;
    return settled ? OptionalLong.of(state.watermark()) : OptionalLong.empty();
  }

  /** The tasks that no longer exist, and whose work the stored state of task 0 has taken over. */
  public List<Integer> obsoleteTasks(Lineage lineage) {
    TaskState lead = states.get(0);
    if (lead == null || lead.epoch() != lineage.epoch()) {
      return List.of();
    }
    return states.keySet().stream().filter(task -> task >= lead.settings().tasks()).toList();
  }

  OptionalLong rewind() {
    return rewind;
  }

  @Nullable TaskState state(int task) {
    return states.get(task);
  }

  boolean hasState(int task, long epoch) {
    TaskState state = states.get(task);
    return state != null && state.epoch() == epoch;
  }

  long highestEpoch() {
    return states.values().stream().mapToLong(TaskState::epoch).max().orElse(0);
  }

  /** One state for each task; an empty one for a task that has stored none in this epoch. */
  List<TaskState> statesOf(EpochSettings settings, long epoch) {
    TaskState empty = TaskState.empty(settings, epoch);
    return IntStream.range(0, settings.tasks())
        .mapToObj(task -> states.getOrDefault(task, empty))
        .map(state -> state.epoch() == epoch && state.settings().equals(settings) ? state : empty)
        .toList();
  }
}
