package dev.spanline.source.stream;

import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.Position;
import dev.spanline.source.lineage.Cursor.Mark;
import dev.spanline.source.lineage.Lineage;
import dev.spanline.source.lineage.Nanos;
import dev.spanline.source.lineage.StreamPartition;
import dev.spanline.source.publish.Change;
import dev.spanline.source.publish.Commit;
import dev.spanline.source.publish.TableShape;
import dev.spanline.source.stream.PartitionFeed.Item;
import dev.spanline.source.stream.StreamEvent.Children;
import dev.spanline.source.stream.StreamEvent.DataChange;
import dev.spanline.source.stream.TableHistory.Question;
import dev.spanline.source.task.Reading;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * Publishes one partition in commit order. It looks some records ahead, so that the reads that
 * complete their rows overlap. For the task's thread only.
 */
final class PartitionReader {
  private static final int MAX_RECORDS_AHEAD = 32;

  /** What all the readers of a task share. */
  record Shared(
      Reading reading,
      ByteBudget budget,
      EventParser parser,
      ShapeFinder finder,
      @Nullable Completions completions,
      boolean tombstones) {}

  /** {@code batch} is null for an event that publishes nothing. */
  private record Step(Item item, @Nullable ChangeBatch batch) {}

  private final Shared shared;
  private final Reading reading;
  private final Lineage lineage;
  private final PartitionFeed feed;
  private final long readSince;
  private final Deque<Step> steps = new ArrayDeque<>();
  private StreamPartition partition;

  PartitionReader(StreamPartition partition, Lineage lineage, Shared shared) {
    this.shared = shared;
    this.reading = shared.reading;
    this.lineage = lineage;
    this.partition = partition;
    this.readSince = partition.time();
    this.feed = new PartitionFeed(partition, reading, shared.budget, shared.parser);
  }

  PartitionFeed feed() {
    return feed;
  }

  /** Publishes what it can without waiting, until the outbox is full. */
  void pump() {
    do {
      lookAhead();
    } while (!reading.outbox().isFull() && publishFirst());
    feed.demand(steps.isEmpty());
  }

  void close() {
    feed.close();
    steps.forEach(this::release);
    steps.clear();
  }

  private void lookAhead() {
    // Tickets are taken in order, or later records could hold all that an earlier one needs.
    while (isLastUnderWay() && steps.size() < MAX_RECORDS_AHEAD) {
      Item item = feed.peek();
      if (item == null) {
        return;
      }
      if (item.event().time() > lineage.streamLimit()) {
        if (steps.isEmpty()) {
          reach(lineage.streamLimit() + 1);
        }
        return;
      }
      ChangeBatch batch = null;
      if (item.event() instanceof DataChange record && isWanted(record)) {
        batch = batchOf(record);
        if (batch == null) {
          return;
        }
      }
      feed.remove();
      steps.add(new Step(item, batch));
    }
  }

  private boolean isLastUnderWay() {
    ChangeBatch last = steps.isEmpty() ? null : steps.getLast().batch;
    if (last == null) {
      return true;
    }
    try {
      last.prepare();
      return last.isProvidedFor();
    } catch (DataException e) {
      throw located(e, steps.getLast());
    }
  }

  /** A new query repeats records. They are left out here, before they cost decoding and reads. */
  private boolean isWanted(DataChange record) {
    Commit commit = record.commit();
    Mark last =
        new Mark(
            commit.transaction(), Long.parseLong(commit.sequence()), 2 * record.mods().size() - 1);
    return !partition.cursor().covers(record.time(), last)
        && shared.finder.isPublished(record.layout().table());
  }

  private @Nullable ChangeBatch batchOf(DataChange record) {
    Question question = new Question(record.layout(), record.time(), readSince);
    TableShape shape = shared.finder.find(question);
    return shape == null
        ? null
        : new ChangeBatch(record, question, shape, shared.finder, shared.completions);
  }

  /** True if the first step is now done. */
  private boolean publishFirst() {
    Step step = steps.peek();
    if (step == null) {
      return false;
    }
    if (step.batch != null) {
      try {
        if (!publish(step.batch)) {
          return false;
        }
      } catch (DataException e) {
        throw located(e, step);
      }
      reading.outbox().weigh(step.item.bytes());
    } else if (step.item.event() instanceof Children end) {
      lineage.finish(partition, end.children());
    } else {
      reach(step.item.event().time());
    }
    release(steps.remove());
    return true;
  }

  private boolean publish(ChangeBatch batch) {
    Commit commit = batch.record().commit();
    long sequence = Long.parseLong(commit.sequence());
    while (!batch.isDone() && !reading.outbox().isFull()) {
      int index = batch.index();
      Change change = batch.take();
      if (change == null) {
        return false;
      }
      reading.outbox().weigh(batch.takeWeight());
      boolean tombstone = shared.tombstones && change.op().equals(Envelope.OP_DELETE);
      Mark last = new Mark(commit.transaction(), sequence, 2 * index + 1);
      Mark first = tombstone ? new Mark(commit.transaction(), sequence, 2 * index) : last;
      if (claim(commit.time(), first, batch.isDone() && !tombstone)) {
        Position position = new Position(commit.time(), sequence, index);
        reading
            .records()
            .change(lineage.offset(), batch.shape(), change, commit, position, partition.token());
        count(change);
      }
      if (tombstone && claim(commit.time(), last, batch.isDone())) {
        reading.records().tombstone(lineage.offset(), batch.shape(), change.keys());
      }
    }
    return batch.isDone();
  }

  /** Moves the cursor past a place; false if it is there already, as after a new query. */
  private boolean claim(long time, Mark place, boolean endsRecord) {
    if (partition.cursor().covers(time, place)) {
      return false;
    }
    Mark reached = endsRecord ? new Mark(place.transaction(), place.sequence(), Mark.WHOLE) : place;
    partition = partition.at(partition.cursor().after(time, reached));
    lineage.advance(partition);
    return true;
  }

  private void reach(long time) {
    if (time > partition.time()) {
      partition = partition.at(partition.cursor().reach(time));
      lineage.advance(partition);
    }
  }

  private void count(Change change) {
    reading.metrics().changes.increment();
    if (change.rowGone()) {
      reading.metrics().rowsGone.increment();
    }
  }

  private void release(Step step) {
    shared.budget.add(-step.item.bytes());
    if (step.batch != null) {
      step.batch.close();
    }
  }

  private static DataException located(DataException failure, Step step) {
    return new DataException(
        "In the commit at " + Nanos.text(step.item.event().time()) + ": " + failure.getMessage());
  }
}
