package dev.spanline.datastream.progress;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The files of one offset that are too new to be told from unread ones by their time alone. */
final class Slot {
  private record Mark(long created, long fingerprint) {
    static final Comparator<Mark> ORDER =
        Comparator.comparingLong(Mark::created).thenComparingLong(Mark::fingerprint);

    static Mark of(BucketFile file) {
      return new Mark(file.created(), BucketFile.fingerprint(file.name(), file.generation()));
    }
  }

  private final NavigableSet<Mark> unfinished = new TreeSet<>(Mark.ORDER);
  private final NavigableSet<Mark> finished = new TreeSet<>(Mark.ORDER);
  private final SlotOffset stored;
  private final int mostFinished;
  private long settled;
  private long listed = -1;
  private long digest;

  Slot(SlotOffset stored, long start, int mostFinished) {
    this.stored = stored;
    this.settled = Math.max(stored.settled(), start - 1);
    this.mostFinished = mostFinished;
  }

  boolean hasFilesToRecall() {
    return stored.through() > settled;
  }

  /** Takes the file for published if the stored offset may cover it, until {@link #endRecall}. */
  void recall(BucketFile file) {
    if (file.created() > settled && file.created() <= stored.through()) {
      remember(Mark.of(file));
    }
  }

  /** If the files are not just those that were published, any of them may be the unread one. */
  void endRecall() {
    if (digest != stored.digest()) {
      finished.clear();
      digest = 0;
    }
  }

  boolean isNew(BucketFile file) {
    if (file.created() <= settled) {
      return false;
    }
    Mark mark = Mark.of(file);
    return !finished.contains(mark) && !unfinished.contains(mark);
  }

  boolean remembers(long fingerprint) {
    return finished.stream().anyMatch(mark -> mark.fingerprint() == fingerprint);
  }

  boolean admit(BucketFile file) {
    return isNew(file) && unfinished.add(Mark.of(file));
  }

  void finish(BucketFile file) {
    Mark mark = Mark.of(file);
    unfinished.remove(mark);
    remember(mark);
    settle();
  }

  void listedThrough(long time) {
    listed = Math.max(listed, time);
    settle();
  }

  SlotOffset offset() {
    long through = settled;
    long sum = digest;
    long limit = beforeUnfinished();
    for (Mark mark : finished.descendingSet()) {
      if (mark.created() <= limit) {
        through = mark.created();
        break;
      }
      sum -= mark.fingerprint();
    }
    return new SlotOffset(settled, through, sum);
  }

  int remembered() {
    return finished.size();
  }

  /** To forget a file costs at most a repeat. */
  private void remember(Mark mark) {
    if (finished.add(mark)) {
      digest += mark.fingerprint();
    }
    if (finished.size() > mostFinished) {
      forget(finished.last());
    }
  }

  private void settle() {
    settled = Math.max(settled, Math.min(listed, beforeUnfinished()));
    while (!finished.isEmpty() && finished.first().created() <= settled) {
      forget(finished.first());
    }
  }

  private void forget(Mark mark) {
    finished.remove(mark);
    digest -= mark.fingerprint();
  }

  private long beforeUnfinished() {
    return unfinished.isEmpty() ? Long.MAX_VALUE : unfinished.first().created() - 1;
  }
}
