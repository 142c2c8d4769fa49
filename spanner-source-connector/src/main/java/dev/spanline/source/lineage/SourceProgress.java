package dev.spanline.source.lineage;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What a source's stored offsets tell an operator.
 *
 * @param watermark the stream has been published up to this time
 * @param snapshotRanges by table, how many key ranges a snapshot has yet to finish
 */
public record SourceProgress(Optional<Instant> watermark, Map<String, Long> snapshotRanges) {
  /** From the offsets by task number. */
  public static SourceProgress of(Map<Integer, ? extends Map<String, ?>> offsets) {
    StoredOffsets stored = new StoredOffsets(offsets);
    TaskState lead = stored.state(0);
    if (lead == null) {
      return new SourceProgress(Optional.empty(), Map.of());
    }
    List<TaskState> states = stored.statesOf(lead.settings(), lead.epoch());
    long watermark = states.stream().mapToLong(TaskState::watermark).max().orElse(0);
    return new SourceProgress(
        watermark == 0 ? Optional.empty() : Optional.of(Instant.ofEpochSecond(0, watermark)),
        states.stream()
            .flatMap(state -> state.work().stream())
            .filter(SnapshotRange.class::isInstance)
            .collect(
                Collectors.groupingBy(
                    range -> ((SnapshotRange) range).table(),
                    TreeMap::new,
                    Collectors.counting())));
  }
}
