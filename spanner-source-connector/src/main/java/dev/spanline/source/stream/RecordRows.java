package dev.spanline.source.stream;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ListValue;
import dev.spanline.common.change.Envelope;
import dev.spanline.source.complete.CompletionReads;
import dev.spanline.source.complete.RowFetcher.Differs;
import dev.spanline.source.complete.RowFetcher.Fetched;
import dev.spanline.source.complete.RowFetcher.Outcome;
import dev.spanline.source.complete.RowFetcher.Request;
import dev.spanline.source.parse.StreamEvent.DataChange;
import dev.spanline.source.parse.StreamEvent.Mod;
import dev.spanline.source.parse.StreamEvent.ModType;
import dev.spanline.source.publish.DecodedChange;
import dev.spanline.source.publish.Row;
import dev.spanline.source.publish.TableShape;
import dev.spanline.source.shape.ShapeFinder;
import dev.spanline.source.shape.ShapeRequest;
import dev.spanline.source.task.BackgroundPool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one data change record. They are decoded, and completed if need be, a slice at a
 * time, so that a record of any size takes bounded memory beyond its own text.
 */
final class RecordRows {
  private static final int MAX_SLICE = 1000;

  private final DataChange record;
  private final ShapeRequest shapeRequest;
  private final ShapeFinder finder;
  private final @Nullable CompletionReads completions;
  private final Deque<DecodedChange> ready = new ArrayDeque<>();
  private TableShape shape;
  private int next;
  private int sliceSize = MAX_SLICE;
  private List<DecodedChange> slice = List.of();
  private @Nullable Future<Outcome> fetching;
  private boolean hasPermit;
  private long fetchedBytes;

  /** With null {@code completions}, rows stay as they were captured. */
  RecordRows(
      DataChange record,
      ShapeRequest shapeRequest,
      TableShape shape,
      ShapeFinder finder,
      @Nullable CompletionReads completions) {
    this.record = record;
    this.shapeRequest = shapeRequest;
    this.shape = shape;
    this.finder = finder;
    this.completions = completions;
  }

  DataChange record() {
    return record;
  }

  TableShape shape() {
    return shape;
  }

  /** The index, in the record, of the row that {@link #take} gives next. */
  int index() {
    return next;
  }

  boolean isDone() {
    return next == record.mods().size();
  }

  /** Gets the next rows under way, unless that has to wait for a permit. */
  void prepare() {
    if (!ready.isEmpty() || fetching != null || isDone()) {
      return;
    }
    if (slice.isEmpty()) {
      int end = Math.min(next + sliceSize, record.mods().size());
      slice = new ArrayList<>(end - next);
      record.mods().subList(next, end).forEach(mod -> slice.add(decode(mod)));
    }
    if (completions == null || slice.stream().noneMatch(RecordRows::isPartial)) {
      slice.forEach(change -> ready.add(withFullBefore(change)));
      slice = List.of();
      return;
    }
    hasPermit = hasPermit || completions.tryAcquirePermit();
    if (hasPermit) {
      fetching = completions.start(request());
    }
  }

  /** False while its remaining rows may need a read, and it holds no permit for that. */
  boolean hasPermitIfNeeded() {
    return completions == null || hasPermit || next + ready.size() == record.mods().size();
  }

  /** The next row's change; null if it is not ready yet. */
  @Nullable DecodedChange take() {
    if (fetching != null && fetching.isDone()) {
      absorb(BackgroundPool.outcome(fetching));
    }
    prepare();
    DecodedChange change = ready.poll();
    next += change == null ? 0 : 1;
    return change;
  }

  /** The bytes that reads have added to the rows since the last call. */
  long takeFetchedBytes() {
    long taken = fetchedBytes;
    fetchedBytes = 0;
    return taken;
  }

  void close() {
    if (hasPermit && completions != null) {
      hasPermit = false;
      completions.releasePermit();
    }
  }

  private DecodedChange decode(Mod mod) {
    Row keys = shape.decodeKeys(mod.keys());
    ModType type = record.modType();
    Row after = type == ModType.DELETE ? null : image(keys, mod.newValues());
    boolean hasBefore = type == ModType.DELETE || (type == ModType.UPDATE && record.hasOldValues());
    Row before = hasBefore ? image(keys, mod.oldValues()) : null;
    String op =
        switch (type) {
          case INSERT -> Envelope.OP_CREATE;
          case UPDATE -> Envelope.OP_UPDATE;
          case DELETE -> Envelope.OP_DELETE;
        };
    return new DecodedChange(op, keys, before, after, OptionalLong.empty(), false);
  }

  private Row image(Row keys, String values) {
    Row row = shape.newRow();
    row.fillFrom(keys);
    shape.decode(values, row);
    return row;
  }

  private Request request() {
    List<DecodedChange> partial = slice.stream().filter(RecordRows::isPartial).toList();
    List<Integer> slots =
        IntStream.range(0, shape.published().size())
            .filter(
                slot ->
                    shape.published().get(slot).keyOrdinal() > 0
                        || partial.stream().anyMatch(one -> !afterOf(one).has(slot)))
            .boxed()
            .toList();
    List<ListValue> keys = partial.stream().map(change -> shape.keyOf(change.keys())).toList();
    return new Request(shape, keys, slots, record.time());
  }

  private void absorb(Outcome outcome) {
    fetching = null;
    if (outcome instanceof Differs differs) {
      TableShape corrected = finder.correct(shapeRequest, differs.table());
      if (corrected.equals(shape)) {
        throw new DataException(
            "The unchanged columns of %s cannot be read as the stream describes them. Set row.mode=as_captured to go on without them."
                .formatted(shape.table()));
      }
      shape = corrected;
    } else if (outcome instanceof Fetched fetched) {
      requireNonNull(completions).noteSize(fetched.bytes());
      fetchedBytes += fetched.bytes();
      int left = fetched.count();
      for (DecodedChange change : slice) {
        if (isPartial(change) && left-- == 0) {
          sliceSize = ready.size();
          break;
        }
        ready.add(isPartial(change) ? completed(change, fetched) : withFullBefore(change));
      }
    }
    slice = List.of();
  }

  private DecodedChange completed(DecodedChange change, Fetched fetched) {
    Row read = fetched.rows().get(shape.keyOf(change.keys()));
    if (read == null) {
      return change.withRowGone();
    }
    afterOf(change).fillFrom(read);
    if (fetched.readAt() == record.time()) {
      return withFullBefore(change);
    }
    requireNonNull(completions).noteLate(shape.table(), record.time());
    return change.withCompletedAt(fetched.readAt());
  }

  /** A column that an update left alone had the same value before it. */
  private DecodedChange withFullBefore(DecodedChange change) {
    if (completions != null && change.before() != null && change.after() != null) {
      change.before().fillFrom(change.after());
    }
    return change;
  }

  private static boolean isPartial(DecodedChange change) {
    return change.after() != null && !change.after().isComplete();
  }

  private static Row afterOf(DecodedChange change) {
    return requireNonNull(change.after());
  }
}
