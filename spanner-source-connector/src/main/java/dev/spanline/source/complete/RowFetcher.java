package dev.spanline.source.complete;

import com.google.cloud.spanner.Type;
import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.source.config.SourceMetrics;
import dev.spanline.source.publish.Row;
import dev.spanline.source.publish.TableShape;
import dev.spanline.source.spanner.DatabaseReader;
import dev.spanline.source.spanner.DatabaseReader.TableRead;
import dev.spanline.source.spanner.ResultRows;
import dev.spanline.source.spanner.StaleReads;
import dev.spanline.source.spanner.StreamCatalog;
import dev.spanline.source.time.Nanos;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;

/** Reads the columns that updates left alone, as of their commit. Blocks; safe for many threads. */
public record RowFetcher(
    DatabaseReader database, StreamCatalog catalog, StaleReads staleReads, SourceMetrics metrics) {
  private static final long MAX_RESULT_BYTES = 1 << 20;

  /** The {@code slots}, which include the key's, of the rows with these keys. */
  public record Request(TableShape shape, List<ListValue> keys, List<Integer> slots, long time) {}

  public sealed interface Outcome {}

  /**
   * The rows that exist, of the first {@code count} keys.
   *
   * @param readAt later than the commit if its version is gone
   */
  public record Fetched(int count, Map<ListValue, Row> rows, long readAt, long bytes)
      implements Outcome {}

  /** At the commit the table was not as the shape has it. */
  public record Differs(StreamCatalog.TableVersion table) implements Outcome {}

  Outcome fetch(Request request) {
    try {
      return staleReads.atOrOldest(
          request.time, at -> at == request.time ? exact(request) : late(request, at));
    } catch (StatusRuntimeException e) {
      throw unreadable(request, SpannerErrors.describeWithoutValues(e.getStatus()));
    }
  }

  /** Reads at the commit, where a column of the shape may be missing or of another type. */
  private Outcome exact(Request request) {
    try {
      return read(request, request.slots, request.time)
          .or(() -> differenceAtCommit(request))
          .orElseThrow(() -> wrongTypes(request));
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() != Status.Code.NOT_FOUND) {
        throw e;
      }
      return differenceAtCommit(request).orElseThrow(() -> e);
    }
  }

  private Optional<Outcome> differenceAtCommit(Request request) {
    StreamCatalog.TableVersion table = catalog.table(request.shape.table(), request.time);
    return surviving(request, table).equals(request.slots)
        ? Optional.empty()
        : Optional.of(new Differs(table));
  }

  /** Reads after the commit. Columns that have been dropped or retyped since then stay unknown. */
  private Outcome late(Request request, long at) {
    StreamCatalog.TableVersion table = catalog.table(request.shape.table(), at);
    return keyOf(table.columns()).equals(keyOf(request.shape.captured()))
            && !table.columns().isEmpty()
        ? read(request, surviving(request, table), at).orElseThrow(() -> wrongTypes(request))
        : new Fetched(request.keys.size(), Map.of(), at, 0);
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
      Attempt attempt = database.retrying(() -> new Attempt(request.shape, slots).run(read));
      if (attempt.retyped) {
        return Optional.empty();
      }
      if (attempt.finished) {
        return Optional.of(new Fetched(keys.size(), attempt.found, at, attempt.bytes));
      }
      keys = keys.subList(0, Math.max(1, attempt.found.size() / 2));
    }
  }

  /** One read, which stops at a wrong type or when the rows are too large to hold all at once. */
  private final class Attempt {
    private final TableShape shape;
    private final List<Integer> slots;
    private final Map<ListValue, Row> found = new HashMap<>();
    private long bytes;
    private boolean retyped;
    private boolean finished;

    Attempt(TableShape shape, List<Integer> slots) {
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
      if (retyped || bytes > MAX_RESULT_BYTES) {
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
        "The unchanged columns of an update to %s at %s cannot be read (%s). Let the connector read the table (a database role needs SELECT on it), or set row.mode=as_captured, or give the stream the value capture type NEW_ROW."
            .formatted(request.shape.table(), Nanos.text(request.time), reason));
  }

  private static List<Integer> surviving(Request request, StreamCatalog.TableVersion table) {
    return request.slots.stream()
        .filter(slot -> table.columns().contains(request.shape.published().get(slot)))
        .toList();
  }

  private static List<CapturedColumn> keyOf(List<CapturedColumn> columns) {
    return columns.stream().filter(column -> column.keyOrdinal() > 0).toList();
  }
}
