package dev.spanline.source.lineage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a partition is published: every change before {@code time}, and of the transactions at
 * that time, as much as {@code marks} says. Transactions can share a timestamp and nothing promises
 * their order, so each has a mark of its own: its highest published place.
 *
 * @param gaps by transaction, what is not published below its mark
 */
public record ResumePoint(long time, List<Mark> marks, Map<String, Gaps> gaps) {
  /**
   * A place within a transaction.
   *
   * @param step how far into the record: row 3 is step 7, but a delete of row 3 that a tombstone
   *     follows is step 6, and the tombstone is step 7
   */
  public record Mark(String transaction, long sequence, int step) {
    /** The step of a record whose rows are all published. */
    public static final int WHOLE = Integer.MAX_VALUE;
  }

  public static ResumePoint at(long time) {
    return new ResumePoint(time, List.of(), Map.of());
  }

  /** Whether the Kafka record at this place has been published. */
  public boolean covers(long commit, Mark place) {
    if (commit != time) {
      return commit < time;
    }
    Mark mark = markOf(place);
    if (mark == null || mark.sequence < place.sequence) {
      return false;
    }
    return mark.sequence == place.sequence
        ? mark.step >= place.step
        : !gapsOf(place).contain(place);
  }

  /**
   * The resume point once the record at this place, which must not be covered yet, is published.
   */
  public ResumePoint after(long commit, Mark place) {
    if (commit != time) {
      return at(commit).after(commit, place);
    }
    Mark mark = markOf(place);
    if (mark != null && mark.sequence > place.sequence) {
      return new ResumePoint(time, marks, with(place, gapsOf(place).minus(place)));
    }
    Gaps below =
        mark == null
            ? Gaps.NONE.plus(0, -1, place.sequence - 1)
            : gapsOf(place).plus(mark.sequence, mark.step, place.sequence - 1);
    List<Mark> updated = new ArrayList<>(marks);
    updated.remove(mark);
    updated.add(place);
    return new ResumePoint(time, List.copyOf(updated), with(place, below));
  }

  private @Nullable Mark markOf(Mark place) {
    for (Mark mark : marks) {
      if (mark.transaction.equals(place.transaction)) {
        return mark;
      }
    }
    return null;
  }

  private Gaps gapsOf(Mark place) {
    return gaps.getOrDefault(place.transaction, Gaps.NONE);
  }

  @SuppressWarnings("ReferenceEquality") // Most rows change no gap, and comparing walks them all.
  private Map<String, Gaps> with(Mark place, Gaps changed) {
    if (changed == gapsOf(place)) {
      return gaps;
    }
    Map<String, Gaps> updated = new HashMap<>(gaps);
    updated.put(place.transaction, changed);
    updated.values().removeIf(Gaps::isEmpty);
    return Map.copyOf(updated);
  }
}
