package dev.spanline.source.lineage;

import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import dev.spanline.source.lineage.EpochTracker.Assignment;
import dev.spanline.source.lineage.History.Change;
import dev.spanline.source.lineage.History.Partition;
import dev.spanline.source.lineage.ResumePoint.Mark;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** One task in a {@link Simulation}: the real lineage code between a made-up Spanner and Kafka. */
final class SimulatedTask {
  /** A record on its way to Kafka; one of progress has no change. */
  private static final class Sent {
    final Change change;
    final Map<String, Object> offset;
    boolean acknowledged;

    Sent(Change change, Map<String, Object> offset) {
      this.change = change;
      this.offset = offset;
    }
  }

  private final Simulation world;
  private final Random random;
  private final int number;
  private final EpochTracker epochs;
  private final List<Sent> sent = new ArrayList<>();
  private StoredOffsets reading;
  private Lineage lineage;

  SimulatedTask(Simulation world, Assignment assignment) {
    this.world = world;
    this.random = world.random;
    this.number = assignment.task();
    this.epochs = new EpochTracker(assignment);
  }

  void step() {
    switch (random.nextInt(12)) {
      case 0 -> observe();
      case 1 -> send(null);
      case 2 -> flush();
      case 3, 4 -> acknowledgeSome();
      default -> read();
    }
  }

  /** Offsets are read at one step and acted on at a later one. */
  private void observe() {
    if (reading != null) {
      lineage = epochs.observe(reading);
    }
    reading = new StoredOffsets(world.offsets);
  }

  private void read() {
    if (lineage == null) {
      return;
    }
    lineage.refresh();
    List<Work> runnable = lineage.runnable();
    if (runnable.isEmpty()) {
      return;
    }
    Work work = runnable.get(random.nextInt(runnable.size()));
    if (work instanceof SnapshotRange range) {
      read(range);
    } else if (work.time() <= world.now) {
      read((StreamPartition) work);
    }
  }

  /** Like a query made anew from the resume point, of which one record is taken. */
  private void read(StreamPartition owned) {
    if (owned.isRoot()) {
      lineage.finish(owned, world.history.liveAt(owned.time()));
      return;
    }
    Partition partition = world.history.partition(owned.token());
    long time = owned.time();
    if (time >= partition.end) {
      lineage.finish(owned, partition.children);
      return;
    }
    for (Change change : world.history.changesAt(partition, time)) {
      Mark place = new Mark(change.transaction(), change.key() / 3, change.key() % 3);
      if (!owned.resumePoint().covers(time, place)) {
        lineage.advance(owned.at(owned.resumePoint().after(time, place)));
        send(change);
        return;
      }
    }
    lineage.advance(owned.at(ResumePoint.at(time + 1)));
  }

  private void read(SnapshotRange range) {
    int next = range.after() == null ? 0 : number(range.after()) + 1;
    int last = range.until() == null ? History.KEYS - 1 : number(range.until());
    if (range.time() < world.oldestVersion) {
      lineage.postponeSnapshot(world.now);
    } else if (range.isWholeTable() && random.nextBoolean()) {
      lineage.split(range, List.of(key(random.nextInt(4)), key(4 + random.nextInt(7))));
    } else if (next > last) {
      lineage.finish(range);
    } else {
      lineage.advance(range.past(key(next)));
      send(new Change(next, range.time(), ""));
    }
  }

  private void send(Change change) {
    if (lineage != null) {
      sent.add(new Sent(change, lineage.offset()));
    }
  }

  /** Kafka keeps the order of one key's records from one producer, and no other. */
  private void acknowledgeSome() {
    if (world.worker == Simulation.Worker.EXACTLY_ONCE) {
      return;
    }
    Set<Integer> delayed = new HashSet<>();
    for (Sent one : sent) {
      int key = one.change == null ? -1 : one.change.key();
      if (!one.acknowledged && (delayed.contains(key) || random.nextInt(3) == 0)) {
        delayed.add(key);
      } else {
        deliver(one);
      }
    }
  }

  private void flush() {
    int done = 0;
    if (world.worker == Simulation.Worker.EXACTLY_ONCE) {
      done = random.nextInt(3) == 0 ? random.nextInt(sent.size() + 1) : sent.size();
      sent.subList(0, done).forEach(this::deliver);
    }
    while (done < sent.size()
        && (sent.get(done).acknowledged || world.worker == Simulation.Worker.CARELESS)) {
      done++;
    }
    if (done > 0) {
      world.store(number, Map.copyOf(sent.get(done - 1).offset));
      sent.subList(0, done).clear();
    }
  }

  private void deliver(Sent one) {
    if (!one.acknowledged && one.change != null) {
      world.publish(one.change);
    }
    one.acknowledged = true;
  }

  private static ListValue key(int key) {
    return ListValue.newBuilder().addValues(Value.newBuilder().setNumberValue(key)).build();
  }

  private static int number(ListValue key) {
    return (int) key.getValues(0).getNumberValue();
  }
}
