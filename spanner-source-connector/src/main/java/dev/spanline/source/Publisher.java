package dev.spanline.source;

import dev.spanline.source.lineage.Coordinator;
import dev.spanline.source.lineage.Coordinator.Assignment;
import dev.spanline.source.lineage.Lineage;
import dev.spanline.source.lineage.StoredOffsets;
import dev.spanline.source.lineage.Work;
import dev.spanline.source.snapshot.SnapshotReaders;
import dev.spanline.source.stream.StreamReaders;
import dev.spanline.source.task.Reading;
import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A task's loop: learn from the offsets, read what the lineage allows, report progress. */
final class Publisher implements AutoCloseable {
  private final Reading reading;
  private final OffsetWatcher offsets;
  private final Coordinator coordinator;
  private final StreamReaders stream;
  private final SnapshotReaders snapshot;
  private final Progress progress;
  private final StallWatch stalls;
  private @Nullable Lineage lineage;
  private List<Work> running = List.of();

  Publisher(Reading reading, Assignment assignment, OffsetWatcher offsets, StallWatch stalls) {
    this.stalls = stalls;
    this.reading = reading;
    this.offsets = offsets;
    this.coordinator = new Coordinator(assignment);
    this.stream = new StreamReaders(reading);
    this.snapshot = new SnapshotReaders(reading);
    this.progress = new Progress(reading, assignment.task());
  }

  /** The records that can be published now. Never blocks. */
  List<SourceRecord> collect() {
    StoredOffsets stored = offsets.poll();
    if (stored != null) {
      observe(stored);
    }
    Lineage current = lineage;
    if (current == null) {
      stalls.awaitingOffsets();
      return List.of();
    }
    if (current.hasChanged()) {
      assign(current, current.runnable());
    }
    snapshot.pump();
    stream.pump();
    if (current.hasChanged()) {
      reading.wake().run();
    }
    stalls.reading(current.owned(), running);
    progress.reportIfDue(current);
    return reading.outbox().take();
  }

  @Override
  public void close() {
    stream.close();
    snapshot.close();
  }

  private void observe(StoredOffsets stored) {
    Lineage current = coordinator.observe(stored);
    if (current == null) {
      return;
    }
    if (!current.equals(lineage)) {
      assign(current, List.of());
      lineage = current;
    }
    progress.observe(stored, current);
  }

  private void assign(Lineage current, List<Work> runnable) {
    running = runnable;
    stream.assign(current, runnable);
    snapshot.assign(current, runnable);
  }
}
