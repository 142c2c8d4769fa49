package dev.spanline.sandbox.spanner.scripted;

import com.google.protobuf.Value;
import com.google.spanner.v1.StructType;
import io.grpc.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one partition: its data, a heartbeat whenever it is idle, and last its children. */
final class PartitionCursor implements Cursor {
  private static final int MOST_READERS = 20;

  private final StreamQuery query;
  private final ScriptedStream stream;
  private final Partition partition;
  private final RecordFormat format;
  private final DatabaseClock clock;
  private final boolean reversed;
  private Runnable wake = () -> {};
  private Instant heartbeatDue;
  private boolean done;

  /** Counts the partition's data records, and then its children. */
  private int next;

  PartitionCursor(
      StreamQuery query,
      ScriptedStream stream,
      Partition partition,
      RecordFormat format,
      DatabaseClock clock) {
    this.query = query;
    this.stream = stream;
    this.partition = partition;
    this.format = format;
    this.clock = clock;
    reversed = stream.reversesRecords();
    next = partition.indexAt(query.start());
    heartbeatDue = clock.tick().plus(query.heartbeat());
  }

  @Override
  public StructType rowType() {
    return format.rowType(query.function());
  }

  @Override
  public @Nullable List<Value> next() {
    if (stream.isDropped()) {
      throw Errors.of(Status.NOT_FOUND, "Change Stream not found: %s", query.stream());
    }
    Instant now = clock.tick();
    Value record = nextRecord(now);
    if (record == null) {
      return null;
    }
    heartbeatDue = now.plus(query.heartbeat());
    return List.of(record);
  }

  private @Nullable Value nextRecord(Instant now) {
    int child = next - partition.records.size();
    if (child < 0) {
      DataRecord record = partition.records.get(reversed ? partition.mirrored(next) : next);
      done = query.endsBefore(record.commit().at());
      next += done ? 0 : 1;
      return done ? null : format.data(record);
    }
    Instant end = partition.end;
    if (end != null) {
      done = query.endsBefore(end) || child == partition.children.size();
      if (done) {
        return null;
      }
      next++;
      Partition successor = partition.children.get(child);
      return format.child(end, child, successor.token, new ArrayList<>(successor.parents));
    }
    done = query.endsBefore(now);
    return done || now.isBefore(heartbeatDue) ? null : format.heartbeat(now);
  }

  @Override
  public boolean isDone() {
    return done;
  }

  @Override
  public long position() {
    return next;
  }

  @Override
  public void resumeAt(long position) {
    next = (int) position;
  }

  @Override
  public void watch(Runnable wakeUp) {
    if (partition.readers.size() >= MOST_READERS) {
      throw Errors.of(
          Status.RESOURCE_EXHAUSTED, "A partition allows %d concurrent readers.", MOST_READERS);
    }
    wake = wakeUp;
    partition.readers.add(wake);
  }

  @Override
  public Optional<Duration> nextDue() {
    Instant end = query.end();
    Instant due = end != null && end.isBefore(heartbeatDue) ? end : heartbeatDue;
    return Optional.of(Duration.between(clock.tick(), due));
  }

  /** Not between two child records: no reader could tell that one is missing. */
  @Override
  public boolean mayEndEarly() {
    return next <= partition.records.size();
  }

  @Override
  public void close() {
    partition.readers.remove(wake);
  }
}
