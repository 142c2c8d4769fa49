package dev.spanline.source.lineage;

import dev.spanline.source.time.Nanos;
import java.util.Collection;
import java.util.LongSummaryStatistics;

/**
 * Keeps keys in order on the emulator, which replaces all its partitions at one instant and then
 * writes a key to any of the new ones, even to one that is no child of the key's last partition. So
 * a child waits until the task's other partitions have reached its start. Spanner needs none of it.
 */
final class GenerationBarrier {
  static final Wait WAIT = new Wait.ForGeneration();

  private boolean enabled;

  /** The earliest start of a partition that is held. */
  private long heldAt = Nanos.NEVER;

  /** A barrier that is not enabled is always open, also to waits that an older offset holds. */
  GenerationBarrier(boolean enabled) {
    this.enabled = enabled;
  }

  /** Whether a child that starts at this time must wait. */
  boolean holds(long start, Collection<Work> owned) {
    return enabled && Work.times(owned, StreamPartition.class).getMin() < start;
  }

  /** Whether a partition's move can open the barrier. */
  boolean isAffectedBy(Work moved) {
    return moved.time() >= heldAt;
  }

  boolean isOpen() {
    return heldAt == Nanos.NEVER;
  }

  void update(Collection<Work> owned) {
    long earliest = Nanos.NEVER;
    for (Work work : owned) {
      if (work instanceof StreamPartition partition && partition.waits().contains(WAIT)) {
        earliest = Math.min(earliest, partition.time());
      }
    }
    LongSummaryStatistics times = Work.times(owned, StreamPartition.class);
    // A partition that outlives another's end shows that they are not all replaced at once.
    enabled &= times.getMax() <= earliest;
    heldAt = enabled && times.getMin() < earliest ? earliest : Nanos.NEVER;
  }
}
