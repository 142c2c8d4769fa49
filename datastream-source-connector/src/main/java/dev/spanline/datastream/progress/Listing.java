package dev.spanline.datastream.progress;

import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one pass over the bucket found.
 *
 * @param files the oldest of the new files
 * @param left how many more there are
 * @param oldest the creation time of the oldest file of any task; the far future if there is none
 * @param completeThrough no other new file was created up to this time, or will seem to have been
 */
public record Listing(List<BucketFile> files, long left, long oldest, long completeThrough) {
  /**
   * Goes through the bucket in bounded memory.
   *
   * <p>A file that is created during the pass may be missed, so the pass is complete only up to its
   * start, by Cloud Storage's clock. The worker's own could be ahead of that. But each object
   * proves that its creation time has come, and a stopwatch carries that over to other moments.
   */
  public static final class Lister {
    private final int mostFiles;
    private final long settleMillis;
    private final LongSupplier stopwatchMillis;

    /** Cloud Storage's clock is at least this far ahead of the stopwatch. */
    private @Nullable Long lead;

    public Lister(int mostFiles, long settleMillis, LongSupplier stopwatchMillis) {
      this.mostFiles = mostFiles;
      this.settleMillis = settleMillis;
      // A stopwatch that ran fast would in time overtake the real clock, so it is slowed by 0.1%.
      this.stopwatchMillis =
          () -> {
            long millis = stopwatchMillis.getAsLong();
            return millis - millis / 1_000;
          };
    }

    public Listing list(Iterable<BucketFile> bucket, Predicate<BucketFile> isNew) {
      long start = stopwatchMillis.getAsLong();
      Queue<BucketFile> newestFirst = new PriorityQueue<>(BucketFile.OLDEST_FIRST.reversed());
      long left = 0;
      long oldestLeft = Long.MAX_VALUE;
      long oldest = Long.MAX_VALUE;
      for (BucketFile file : bucket) {
        long proven = file.created() - stopwatchMillis.getAsLong();
        lead = lead == null ? proven : Math.max(lead, proven);
        oldest = Math.min(oldest, file.created());
        if (isNew.test(file)) {
          newestFirst.add(file);
        }
        if (newestFirst.size() > mostFiles) {
          oldestLeft = Math.min(oldestLeft, newestFirst.remove().created());
          left++;
        }
      }
      long complete = lead == null ? 0 : Math.min(start + lead - settleMillis, oldestLeft);
      return new Listing(List.copyOf(newestFirst), left, oldest, complete - 1);
    }
  }
}
