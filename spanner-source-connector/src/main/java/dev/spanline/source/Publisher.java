package dev.spanline.source;

import dev.spanline.source.lineage.EpochTracker;
import dev.spanline.source.lineage.Lineage;
import dev.spanline.source.lineage.StoredOffsets;
import dev.spanline.source.lineage.Work;
import dev.spanline.source.publish.PollBatch;
import dev.spanline.source.snapshot.SnapshotReaders;
import dev.spanline.source.stream.StreamReaders;
import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A task's loop: learn from the offsets, read what the lineage allows, report progress. */
final class Publisher implements AutoCloseable {
  private final Runnable wake;
  private final OffsetWatcher offsets;
  private final EpochTracker epochs;
  private final StreamReaders stream;
  private final SnapshotReaders snapshot;
  private final ProgressReporter progress;
  private final StallWatch stalls;
  private @Nullable Lineage lineage;
  private List<Work> running = List.of();

  Publisher(
      OffsetWatcher offsets,
      EpochTracker epochs,
      StreamReaders stream,
      SnapshotReaders snapshot,
      ProgressReporter progress,
      StallWatch stalls,
      Runnable wake) {
    this.offsets = offsets;
    this.epochs = epochs;
    this.stream = stream;
    this.snapshot = snapshot;
    this.progress = progress;
    this.stalls = stalls;
    this.wake = wake;
  }

  /** The records that can be published now. Never blocks. */
  List<SourceRecord> collect() {
    PollBatch out = new PollBatch();
    StoredOffsets stored = offsets.poll();
    if (stored != null) {
      observe(stored, out);
    }
    Lineage current = lineage;
    if (current == null) {
      stalls.awaitingOffsets();
      return List.of();
    }
    if (current.needsRefresh()) {
      current.refresh();
      assign(current, current.runnable());
    }
    snapshot.drainTo(out);
    stream.drainTo(out);
    if (current.needsRefresh()) {
      wake.run();
    }
    stalls.reading(current.owned(), running);
    progress.reportIfDue(current, out);
    return out.records();
  }

  @Override
  public void close() {
    stream.close();
    snapshot.close();
  }

  private void observe(StoredOffsets stored, PollBatch out) {
    Lineage current = epochs.observe(stored);
    if (current == null) {
      return;
    }
    if (!current.equals(lineage)) {
      assign(current, List.of());
      lineage = current;
    }
    progress.observe(stored, current, out);
  }

  private void assign(Lineage current, List<Work> runnable) {
    running = runnable;
    stream.assign(current, runnable);
    snapshot.assign(current, runnable);
  }
}
