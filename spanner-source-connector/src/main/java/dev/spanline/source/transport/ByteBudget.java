package dev.spanline.source.transport;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that all stream queries of a task hold. Above half the limit, queries pause; above the
 * limit, one that is sent more is cancelled, to be made again later. One query at a time may
 * overdraw, so that a record larger than the limit still gets through.
 *
 * <p>A cancelled query starts again at its commit timestamp, so a large transaction could be
 * cancelled at the same place for ever. The partition that has waited longest since it was
 * cancelled is therefore spared until it has passed that timestamp. It still pauses.
 */
public final class ByteBudget {
  private final long limit;
  private final AtomicLong used;
  private final AtomicInteger paused = new AtomicInteger();
  private final Set<String> shed = new LinkedHashSet<>();
  private volatile @Nullable StreamQuery overdrawing;
  private volatile @Nullable String spared;

  public ByteBudget(long limit, AtomicLong used) {
    this.limit = limit;
    this.used = used;
  }

  public void add(long bytes) {
    used.addAndGet(bytes);
  }

  void addPaused(int queries) {
    paused.addAndGet(queries);
  }

  public boolean isNearlyEmpty() {
    return used.get() < limit / 4;
  }

  boolean hasRoom() {
    return used.get() < limit / 2;
  }

  /** The transport goes on to fill the window of a paused call, so those count as well. */
  boolean refuses(StreamQuery query) {
    long windows = (long) paused.get() * ChannelPool.CALL_WINDOW_BYTES;
    return used.get() + windows > limit
        && !query.equals(overdrawing)
        && !query.token().equals(spared);
  }

  /**
   * Puts a partition in line to be spared. For the task's thread only, as is {@link #leaveLine}.
   */
  void joinLine(String token) {
    shed.add(token);
    spared = shed.iterator().next();
  }

  void leaveLine(String token) {
    if (shed.remove(token)) {
      spared = shed.isEmpty() ? null : shed.iterator().next();
    }
  }

  /** For the task's thread only, as is {@link #endOverdraft}. */
  boolean tryOverdraft(StreamQuery query) {
    if (overdrawing == null) {
      overdrawing = query;
    }
    return query.equals(overdrawing);
  }

  void endOverdraft(StreamQuery query) {
    if (query.equals(overdrawing)) {
      overdrawing = null;
    }
  }
}
