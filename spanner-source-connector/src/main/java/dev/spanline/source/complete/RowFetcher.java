package dev.spanline.source.complete;

import static java.util.Objects.requireNonNull;

import com.google.cloud.spanner.Type;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.source.config.SourceMetrics;
import dev.spanline.source.publish.DecodedChange;
import dev.spanline.source.publish.Row;
import dev.spanline.source.publish.TableShape;
import dev.spanline.source.spanner.DatabaseReader;
import dev.spanline.source.spanner.DatabaseReader.TableRead;
import dev.spanline.source.spanner.ResultRows;
import dev.spanline.source.spanner.StaleReads;
import dev.spanline.source.spanner.StreamCatalog;
import dev.spanline.source.spanner.TableVersion;
import dev.spanline.source.time.Nanos;
import io.grpc.StatusRuntimeException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;

/** Reads the columns that updates left alone, as of their commit. Blocks; safe for many threads. */
public final class RowFetcher {
  public static final long MAX_RESULT_BYTES = 1 << 20;

  /** A column that was seen in backfill is left out for this much commit time, and then tried. */
  private static final long BACKFILL_MEMORY_NANOS = Nanos.PER_SECOND;

  /**
   * The {@code slots}, which include the key's, of as many of these rows as fit {@code maxBytes}.
   */
  public record Request(
      TableShape shape, List<ListValue> keys, List<Integer> slots, long time, long maxBytes) {
    /** For what these partial changes lack. */
    public static Request of(
        TableShape shape,
        List<DecodedChange> partial,
        List<ListValue> keys,
        long time,
        long maxBytes) {
      List<Integer> slots =
          IntStream.range(0, shape.published().size())
              .filter(
                  slot ->
                      shape.published().get(slot).isKey()
                          || partial.stream()
                              .anyMatch(one -> !requireNonNull(one.after()).has(slot)))
              .boxed()
              .toList();
      return new Request(shape, keys, slots, time, maxBytes);
    }

    Request at(long other) {
      return new Request(shape, keys, slots, other, maxBytes);
    }
  }

  public sealed interface Outcome {}

  /**
   * The rows that exist, of the first {@code count} keys.
   *
   * @param slots those that could be read
   * @param readAt later than the commit if its version is gone
   */
  public record Fetched(
      int count, List<Integer> slots, Map<ListValue, Row> rows, long readAt, long bytes)
      implements Outcome {}

  /** At the commit the table was not as the shape has it. */
  public record Differs(TableVersion table) implements Outcome {}

  private final DatabaseReader database;
  private final StreamCatalog catalog;
  private final StaleReads staleReads;
  private final SourceMetrics metrics;
  private final Cache<String, TableVersion> backfills =
      CacheBuilder.newBuilder().maximumSize(1000).build();

  public RowFetcher(
      DatabaseReader database,
      StreamCatalog catalog,
      StaleReads staleReads,
      SourceMetrics metrics) {
    this.database = database;
    this.catalog = catalog;
    this.staleReads = staleReads;
    this.metrics = metrics;
  }

  boolean isKnownToBeGone(long time) {
    return staleReads.isKnownToBeGone(time);
  }

  Outcome fetch(Request request) {
    try {
      return staleReads.atOrOldest(
          request.time, at -> at == request.time ? exact(request) : late(request, at));
    } catch (StatusRuntimeException e) {
      throw unreadable(request, SpannerErrors.describeWithoutValues(e.getStatus()));
    }
  }

  /** Reads at the commit, where a column of the shape may be missing, retyped or in backfill. */
  private Outcome exact(Request request) {
    TableVersion known = backfills.getIfPresent(request.shape.table());
    boolean recent =
        known != null && Math.abs(request.time - known.readAt()) <= BACKFILL_MEMORY_NANOS;
    List<Integer> slots =
        recent ? withoutBackfills(request, request.slots, requireNonNull(known)) : request.slots;
    try {
      return readAtCommit(request, slots);
    } catch (StatusRuntimeException e) {
      if (SpannerErrors.isRefusedAccess(e.getStatus())) {
        throw e;
      }
      // How Spanner refuses a column in backfill is not documented, so the schema decides.
      TableVersion table = catalog.table(request.shape.table(), request.time);
      List<Integer> readable = withoutBackfills(request, request.slots, table);
      if (readable.equals(slots)) {
        return differenceAtCommit(request).orElseThrow(() -> e);
      }
      backfills.put(table.name(), table);
      return differenceAtCommit(request).orElseGet(() -> readAtCommit(request, readable));
    }
  }

  private Outcome readAtCommit(Request request, List<Integer> slots) {
    return read(request, slots, request.time)
        .or(() -> differenceAtCommit(request))
        .orElseThrow(() -> wrongTypes(request));
  }

  private Optional<Outcome> differenceAtCommit(Request request) {
    TableVersion table = catalog.table(request.shape.table(), request.time);
    return surviving(request, table).equals(request.slots)
        ? Optional.empty()
        : Optional.of(new Differs(table));
  }

  /** Reads after the commit. Columns that have been dropped or retyped since then stay unknown. */
  private Outcome late(Request request, long at) {
    TableVersion table = catalog.table(request.shape.table(), at);
    return keyOf(table.columns()).equals(keyOf(request.shape.captured()))
            && !table.columns().isEmpty()
        ? read(request, withoutBackfills(request, surviving(request, table), table), at)
            .orElseThrow(() -> wrongTypes(request))
        : new Fetched(request.keys.size(), List.of(), Map.of(), at, 0);
  }

  /**
   * Reads as many of the first keys as fit into memory. Empty if a column comes with another type
   * than the shape's.
   */
  private Optional<Outcome> read(Request request, List<Integer> slots, long at) {
    List<ListValue> keys = request.keys;
    while (true) {
      TableRead read =
          new TableRead(
              request.shape.table(), ResultRows.keys(keys), request.shape.namesOf(slots), at);
      Attempt attempt =
          database.retrying(() -> new Attempt(request.shape, slots, request.maxBytes).run(read));
      if (attempt.retyped) {
        return Optional.empty();
      }
      if (attempt.finished) {
        return Optional.of(new Fetched(keys.size(), slots, attempt.found, at, attempt.bytes));
      }
      keys = keys.subList(0, Math.max(1, attempt.found.size() / 2));
    }
  }

  /** One read, which stops at a wrong type or when the rows are too large to hold all at once. */
  private final class Attempt {
    private final TableShape shape;
    private final List<Integer> slots;
    private final long maxBytes;
    private final Map<ListValue, Row> found = new HashMap<>();
    private long bytes;
    private boolean retyped;
    private boolean finished;

    Attempt(TableShape shape, List<Integer> slots, long maxBytes) {
      this.maxBytes = maxBytes;
      this.shape = shape;
      this.slots = slots;
    }

    Attempt run(TableRead read) {
      metrics.completionReads.increment();
      ResultRows rows = database.read(read);
      finished = rows.forEachWhile(values -> add(values, rows));
      return this;
    }

    private boolean add(List<Value> values, ResultRows rows) {
      retyped = found.isEmpty() && isRetyped(rows);
      if (retyped || bytes > maxBytes) {
        return false;
      }
      Row row = shape.decode(values, slots);
      found.put(shape.keyOf(row), row);
      bytes += ResultRows.sizeOf(values);
      return true;
    }

    /** STRING and BYTES are both sent as text, so a column that changed would decode wrongly. */
    private boolean isRetyped(ResultRows rows) {
      for (int i = 0; i < slots.size(); i++) {
        SpannerType expected = shape.published().get(slots.get(i)).type().element();
        if ((expected == SpannerType.STRING && rows.typeOf(i) != Type.Code.STRING)
            || (expected == SpannerType.BYTES && rows.typeOf(i) != Type.Code.BYTES)) {
          return true;
        }
      }
      return false;
    }
  }

  private static ConnectException wrongTypes(Request request) {
    return unreadable(request, "a column's type is not the one in the information schema");
  }

  private static ConnectException unreadable(Request request, String reason) {
    return new ConnectException(
        "The unchanged columns of an update to %s at %s cannot be read (%s). Let the connector read the table (a database role needs SELECT on it, and USAGE on a named schema), name the columns that it may not read in column.exclude.list, or set row.mode=as_captured, or give the stream the value capture type NEW_ROW."
            .formatted(request.shape.table(), Nanos.text(request.time), reason));
  }

  private static List<Integer> surviving(Request request, TableVersion table) {
    return request.slots.stream()
        .filter(slot -> table.columns().contains(request.shape.published().get(slot)))
        .toList();
  }

  private static List<Integer> withoutBackfills(
      Request request, List<Integer> slots, TableVersion table) {
    return slots.stream()
        .filter(slot -> !table.backfilling().contains(request.shape.published().get(slot).name()))
        .toList();
  }

  private static List<CapturedColumn> keyOf(List<CapturedColumn> columns) {
    return columns.stream().filter(CapturedColumn::isKey).toList();
  }
}
