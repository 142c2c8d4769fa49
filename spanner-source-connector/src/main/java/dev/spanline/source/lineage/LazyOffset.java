package dev.spanline.source.lineage;

import java.util.AbstractMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The offset of one record: a task's state, and the work that has moved since. Connect stores very
 * few of the offsets it is given, so making one costs an allocation and the encoding is left until
 * it is read.
 */
final class LazyOffset extends AbstractMap<String, Object> {
  private static final int MAX_DEPTH = 4096;

  private final TaskState base;
  private final @Nullable Work moved;
  private final @Nullable LazyOffset previous;
  private final int depth;
  private volatile @Nullable Map<String, Object> encoded;

  LazyOffset(TaskState base) {
    this(base, null, null);
  }

  private LazyOffset(TaskState base, @Nullable Work moved, @Nullable LazyOffset previous) {
    this.base = base;
    this.moved = moved;
    this.previous = previous;
    this.depth = previous == null ? 0 : previous.depth + 1;
  }

  LazyOffset then(Work next) {
    boolean supersedes = moved != null && moved.id().equals(next.id());
    return new LazyOffset(base, next, supersedes ? previous : this);
  }

  /** Whether it keeps so many moves in memory that the next offset should start afresh. */
  boolean isFull() {
    return depth >= MAX_DEPTH;
  }

  @Override
  public Set<Map.Entry<String, Object>> entrySet() {
    Map<String, Object> offset = encoded;
    if (offset == null) {
      offset = OffsetFormat.encode(state());
      encoded = offset;
    }
    return offset.entrySet();
  }

  private TaskState state() {
    Map<String, Work> latest = new HashMap<>();
    for (LazyOffset at = this; at != null && at.moved != null; at = at.previous) {
      latest.putIfAbsent(at.moved.id(), at.moved);
    }
    List<Work> work = base.work().stream().map(one -> latest.getOrDefault(one.id(), one)).toList();
    return new TaskState(base.settings(), base.epoch(), base.watermark(), work, base.handovers());
  }
}
