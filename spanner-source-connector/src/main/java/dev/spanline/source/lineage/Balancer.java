package dev.spanline.source.lineage;

import com.google.common.primitives.Ints;
import dev.spanline.source.lineage.Handovers.Grant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Chooses the task that reads a new partition or range. */
final class Balancer {
  /** Spreading this few gains too little to be worth the waits between tasks. */
  private static final int MOST_UNSPREAD_PARTITIONS = 4;

  private Balancer() {}

  /** Leaves work with {@code task}, where it needs no wait, unless another has clearly less. */
  static List<Grant> assign(Collection<? extends Work> added, int task, EpochState all) {
    int[] partitions = all.loads(StreamPartition.class);
    int[] ranges = all.loads(SnapshotRange.class);
    long partitionCount =
        Arrays.stream(partitions).sum() + Work.times(added, StreamPartition.class).getCount();
    List<Grant> owners = new ArrayList<>();
    for (Work work : added) {
      boolean few = work instanceof StreamPartition && partitionCount <= MOST_UNSPREAD_PARTITIONS;
      int[] loads = work instanceof StreamPartition ? partitions : ranges;
      int least = Ints.min(loads);
      int owner = few || loads[task] <= least + least / 4 ? task : Ints.indexOf(loads, least);
      loads[owner]++;
      owners.add(new Grant(owner, work));
    }
    return owners;
  }
}
