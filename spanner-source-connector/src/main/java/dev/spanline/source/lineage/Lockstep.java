package dev.spanline.source.lineage;

import dev.spanline.source.time.Nanos;
import java.util.Collection;
import java.util.LongSummaryStatistics;

/**
 * Keeps whole generations of a task's partitions in order. A stream that replaces all its
 * partitions at one instant can give a key to a partition that is no child of its last one; the
 * emulator does. So children are held until the task's other partitions have reached their start,
 * until one partition outlives such a time and shows that this stream is not like that.
 */
final class Lockstep {
  /** What a held partition awaits. */
  static final String GENERATION = "@";

  private boolean possible = true;
  private long heldAt = Nanos.NEVER;

  /** Whether a child that starts at this time must be held. */
  boolean holds(long start, Collection<Work> owned) {
    return possible && times(owned).getMin() < start;
  }

  /** Whether a partition's move can end the hold. */
  boolean isAffectedBy(Work moved) {
    return moved.time() >= heldAt;
  }

  /** Whether all held partitions may go. */
  boolean releases(Collection<Work> owned) {
    heldAt = Nanos.NEVER;
    for (Work work : owned) {
      if (work instanceof StreamPartition one && one.awaiting().contains(GENERATION)) {
        heldAt = Math.min(heldAt, one.time());
      }
    }
    LongSummaryStatistics times = times(owned);
    possible &= times.getMax() <= heldAt;
    boolean release = !possible || times.getMin() >= heldAt;
    heldAt = release ? Nanos.NEVER : heldAt;
    return release;
  }

  private static LongSummaryStatistics times(Collection<Work> owned) {
    return owned.stream()
        .filter(StreamPartition.class::isInstance)
        .mapToLong(Work::time)
        .summaryStatistics();
  }
}
