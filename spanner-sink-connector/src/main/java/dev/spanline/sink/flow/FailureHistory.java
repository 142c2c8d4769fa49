package dev.spanline.sink.flow;

import com.google.cloud.spanner.ErrorCode;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The failures of one change's batches that blamed no record. The batch may be too large to finish,
 * or hold a change that Spanner always fails on, so a batch that keeps failing is halved.
 */
final class FailureHistory {
  static final Duration LONGEST_UNEXPLAINED = Duration.ofMinutes(15);
  private static final int BEFORE_HALVING = 10;

  private int count;
  private int batchLimit = Integer.MAX_VALUE;
  private @Nullable Instant unexplainedSince;

  /** {@code undecided} is how many changes the failure left, this one included. */
  void add(ErrorCode code, int undecided, Instant now) {
    if (++count >= BEFORE_HALVING) {
      batchLimit = Math.max(1, undecided / 2);
    }
    if (undecided > 1 || (code != ErrorCode.INTERNAL && code != ErrorCode.UNKNOWN)) {
      unexplainedSince = null;
    } else if (unexplainedSince == null) {
      unexplainedSince = now;
    }
  }

  /** An attempt came to a verdict, so earlier failures say nothing about the next. */
  void clear() {
    count = 0;
    batchLimit = Integer.MAX_VALUE;
    unexplainedSince = null;
  }

  /** The most changes in a batch that starts with this one. */
  int batchLimit() {
    return batchLimit;
  }

  /** Whether it has failed alone, with no reason given, for too long. */
  boolean isHopeless(Instant now) {
    return unexplainedSince != null && now.isAfter(unexplainedSince.plus(LONGEST_UNEXPLAINED));
  }
}
