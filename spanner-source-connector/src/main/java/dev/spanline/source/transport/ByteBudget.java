package dev.spanline.source.transport;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the bytes that a task has read from the stream and not yet published. Each partition has
 * an {@link Account}, which alone charges and gives back its bytes.
 *
 * <p>For example, the limit is 16 MiB and Kafka is slow. At 4 MiB new queries are opened only now
 * and then. At 8 MiB a busy query pauses: it asks for no further message. Spanner still fills a
 * paused call's window of 256 KiB, so 8 MiB of messages and 33 paused calls are over the limit. The
 * next busy query that is sent a message is then shed: cancelled, to be made again later.
 *
 * <p>Two exceptions ensure progress. A record of 20 MiB can never be whole within the limit, so one
 * partition at a time may overdraw until it has a whole record. And a shed query starts again at
 * its commit timestamp, so a large transaction could be shed at the same place for ever. Shed
 * partitions therefore form a line, and the first is spared until it has passed that timestamp.
 */
public final class ByteBudget {
  /** How much Spanner may send on a call beyond what has been asked for. */
  public static final int CALL_WINDOW_BYTES = 256 << 10;

  /** What a query may queue whatever the total, so that busy ones do not disturb idle ones. */
  private static final long ALLOWANCE_BYTES = 4 << 10;

  private static final long MAX_QUEUED_BYTES = 1 << 20;

  private final long limit;
  private final AtomicLong used;
  private final AtomicInteger pausedCalls = new AtomicInteger();
  private final Set<Account> shed = new LinkedHashSet<>();
  private volatile @Nullable Account overdrawing;
  private volatile @Nullable Account spared;

  /** {@code used} is the gauge that shows the total. */
  public ByteBudget(long limit, AtomicLong used) {
    this.limit = limit;
    this.used = used;
  }

  public boolean isNearlyEmpty() {
    return used.get() < limit / 4;
  }

  Account openAccount() {
    return new Account();
  }

  private boolean hasRoom() {
    return used.get() < limit / 2;
  }

  /**
   * The bytes of one partition. They are queued in a message, then taken to assemble records, and
   * then held by events until those are published.
   *
   * <p>The network's threads call {@link #tryCharge}, so the query's lock guards {@code queued} and
   * {@code paused}. All else is for the task's thread.
   */
  final class Account {
    private long queued;
    private boolean paused;
    private long assembling;
    private long held;

    /** Charges a message that has arrived, and may pause. False if the query must be shed. */
    boolean tryCharge(long bytes) {
      long windows = (long) pausedCalls.get() * CALL_WINDOW_BYTES;
      boolean exempt = queued + bytes <= ALLOWANCE_BYTES || equals(overdrawing) || equals(spared);
      if (!exempt && used.get() + windows > limit) {
        return false;
      }
      queued += bytes;
      used.addAndGet(bytes);
      setPaused(queued > (hasRoom() ? MAX_QUEUED_BYTES : ALLOWANCE_BYTES));
      return true;
    }

    boolean isPaused() {
      return paused;
    }

    /** Ends a pause if it may; {@code starved} says that the reader has nothing else to do. */
    boolean tryResume(boolean starved) {
      boolean resumes = paused && queued == 0 && (hasRoom() || (starved && tryOverdraft()));
      if (resumes) {
        setPaused(false);
      }
      return resumes;
    }

    void dequeue(long bytes) {
      queued -= bytes;
      assembling += bytes;
    }

    /** The bytes taken from the queue that no event has been made of yet. */
    long assemblingBytes() {
      return assembling;
    }

    /** Gives the first of {@code events} new events its share, which must be {@link #release}d. */
    long holdShare(int events) {
      long share = assembling / events;
      assembling -= share;
      held += share;
      endOverdraft();
      return share;
    }

    void release(long share) {
      held -= share;
      used.addAndGet(-share);
    }

    /** Gives back what a query that has ended leaves behind, apart from its events. */
    void releaseQuery() {
      used.addAndGet(-queued - assembling);
      queued = 0;
      assembling = 0;
      setPaused(false);
      endOverdraft();
    }

    /** Gives back all that events still hold, once the last query is released. */
    void close() {
      release(held);
      leaveLine();
    }

    void joinLine() {
      shed.add(this);
      spared = shed.iterator().next();
    }

    void leaveLine() {
      if (shed.remove(this)) {
        spared = shed.isEmpty() ? null : shed.iterator().next();
      }
    }

    private boolean tryOverdraft() {
      if (overdrawing == null) {
        overdrawing = this;
      }
      return equals(overdrawing);
    }

    private void endOverdraft() {
      if (equals(overdrawing)) {
        overdrawing = null;
      }
    }

    private void setPaused(boolean pause) {
      if (pause != paused) {
        pausedCalls.addAndGet(pause ? 1 : -1);
        paused = pause;
      }
    }
  }
}
