package dev.spanline.source.lineage;

import dev.spanline.source.time.Nanos;

/**
 * Orders snapshot rows among changes: the whole stream runs up to the snapshot's timestamp, then
 * the snapshot runs, and then the stream goes on.
 *
 * @param streamLimit no change after this time may be published
 * @param streamReached every task has published its changes up to this time
 * @param end the last commit time that the connector is to publish
 */
record SnapshotBarrier(long streamLimit, long streamReached, long end) {
  /** Lets nothing run. */
  static final SnapshotBarrier CLOSED = new SnapshotBarrier(-1, -1, Nanos.NEVER);

  static SnapshotBarrier of(EpochState all, long end) {
    long snapshotTime = all.times(SnapshotRange.class).getMin();
    long slowestPartition = all.times(StreamPartition.class).getMin();
    return new SnapshotBarrier(Math.min(end, snapshotTime), slowestPartition - 1, end);
  }

  boolean allows(Work work) {
    return work instanceof StreamPartition
        ? work.time() <= streamLimit
        : streamReached >= Math.min(work.time(), end);
  }
}
