package dev.spanline.source.lineage;

import java.util.List;
import java.util.function.Predicate;

/**
 * A partition of the change stream.
 *
 * @param token empty for the root: the query that lists the partitions that are live at its time
 */
public record StreamPartition(String id, String token, ResumePoint resumePoint, List<Wait> waits)
    implements Work {
  /** A partition as its parent's last records announce it. */
  public record ChildPartition(String token, long start, List<String> parentTokens) {}

  static StreamPartition of(String token, ResumePoint resumePoint, List<Wait> waits) {
    return new StreamPartition(Work.idOf(token), token, resumePoint, List.copyOf(waits));
  }

  static StreamPartition root(long start, List<Wait> waits) {
    return of("", ResumePoint.at(start), waits);
  }

  boolean isRoot() {
    return token.isEmpty();
  }

  public boolean isWaiting() {
    return !waits.isEmpty();
  }

  @Override
  public long time() {
    return resumePoint.time();
  }

  public StreamPartition at(ResumePoint moved) {
    return new StreamPartition(id, token, moved, waits);
  }

  StreamPartition without(Predicate<Wait> isOver) {
    return new StreamPartition(
        id, token, resumePoint, waits.stream().filter(isOver.negate()).toList());
  }
}
