package dev.spanline.source;

import dev.spanline.source.lineage.EpochTracker.Assignment;
import dev.spanline.source.lineage.OffsetFormat;
import dev.spanline.source.lineage.StoredOffsets;
import dev.spanline.source.task.BackgroundPool;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads all tasks' stored offsets again and again, off the task's thread since a read blocks. */
final class OffsetWatcher {
  private static final Logger LOG = LoggerFactory.getLogger(OffsetWatcher.class);
  private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(1);

  private final OffsetStorageReader reader;
  private final BackgroundPool pool;
  private final int tasks;
  private final long intervalNanos;
  private int keys;
  private int failures;
  private @Nullable Future<Optional<StoredOffsets>> pending;
  private long dueAt = System.nanoTime();

  OffsetWatcher(
      OffsetStorageReader reader,
      Assignment assignment,
      Duration progressInterval,
      BackgroundPool pool) {
    this.reader = reader;
    this.pool = pool;
    this.tasks = assignment.settings().tasks();
    this.keys = assignment.task() == 0 ? OffsetFormat.MAX_TASKS : tasks;
    this.intervalNanos = Collections.min(List.of(LONGEST_INTERVAL, progressInterval)).toNanos();
  }

  /** A reading that has not been returned before, if there is one. */
  @Nullable StoredOffsets poll() {
    if (pending == null && System.nanoTime() - dueAt >= 0) {
      pending = pool.submit(this::read);
    }
    if (pending == null || !pending.isDone()) {
      return null;
    }
    Optional<StoredOffsets> stored = BackgroundPool.outcome(pending);
    pending = null;
    dueAt = System.nanoTime() + intervalNanos;
    return stored.orElse(null);
  }

  private Optional<StoredOffsets> read() {
    Map<Map<String, Object>, Map<String, Object>> found;
    try {
      found = reader.offsets(IntStream.range(0, keys).mapToObj(OffsetFormat::keyOf).toList());
    } catch (ConnectException e) {
      // Stopping a task fails its last read, so a single failure is not logged.
      if (++failures == 3) {
        LOG.warn("The stored offsets cannot be read. Retrying; handovers wait meanwhile.", e);
      }

      return Optional.empty();
    }
    failures = 0;
    Map<Integer, Map<String, Object>> byTask = new HashMap<>();
    int inUse = tasks;
    for (int task = 0; task < keys; task++) {
      Map<String, Object> offset = found.get(OffsetFormat.keyOf(task));
      if (offset != null) {
        byTask.put(task, offset);
        inUse = Math.max(inUse, task + 1);
      }
    }
    keys = inUse;
    return Optional.of(new StoredOffsets(byTask));
  }
}
