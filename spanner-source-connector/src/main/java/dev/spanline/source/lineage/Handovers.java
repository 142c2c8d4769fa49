package dev.spanline.source.lineage;

import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a task keeps in its offset for the other tasks to read, until none can need it any more.
 *
 * @param gcHorizon every task has stored a watermark of at least this, so older entries are dropped
 * @param grants work given to other tasks
 * @param adopted the ids of the grants taken from other tasks, each with the time it was given at
 * @param finished the ids of the parents that a child may be waiting for, each with its end time
 */
record Handovers(
    long gcHorizon, List<Grant> grants, Map<String, Long> adopted, Map<String, Long> finished) {

  /** Work that {@code task} is to take over. */
  record Grant(int task, Work work) {}

  static Handovers finishedOnly(Map<String, Long> finished) {
    return new Handovers(0, List.of(), Map.of(), finished);
  }

  boolean hasAdopted(Work granted) {
    return granted.time() <= gcHorizon || adopted.containsKey(granted.id());
  }

  Handovers withGrants(List<Grant> added) {
    List<Grant> all = Stream.concat(grants.stream(), added.stream()).toList();
    return new Handovers(gcHorizon, all, adopted, finished);
  }

  Handovers withAdopted(List<Work> added) {
    Map<String, Long> all = new HashMap<>(adopted);
    added.forEach(work -> all.put(work.id(), work.time()));
    return new Handovers(gcHorizon, grants, all, finished);
  }

  Handovers withFinished(String parent, long end) {
    Map<String, Long> all = new HashMap<>(finished);
    all.put(parent, end);
    return new Handovers(gcHorizon, grants, adopted, all);
  }

  /**
   * Drops the entries that every task's stored watermark has passed. Grants of ranges stay until
   * the snapshot is over, because a recovery reads again every range that any offset mentions.
   */
  Handovers withoutGarbage(long lowestWatermark, boolean snapshotRuns) {
    long horizon = Math.max(gcHorizon, lowestWatermark);
    Predicate<Work> needed =
        work -> work.time() > horizon || (snapshotRuns && work instanceof SnapshotRange);
    return new Handovers(
        horizon,
        grants.stream().filter(grant -> needed.test(grant.work)).toList(),
        Map.copyOf(Maps.filterValues(adopted, time -> time > horizon)),
        Map.copyOf(Maps.filterValues(finished, time -> time > horizon)));
  }
}
