package dev.spanline.source.complete;

import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import com.google.spanner.v1.KeySet;
import com.google.spanner.v1.ReadRequest;
import com.google.spanner.v1.StructType;
import com.google.spanner.v1.Type;
import com.google.spanner.v1.TypeCode;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.source.config.SourceMetrics;
import dev.spanline.source.publish.Row;
import dev.spanline.source.publish.TableShape;
import dev.spanline.source.spanner.DatabaseReader;
import dev.spanline.source.spanner.Rows;
import dev.spanline.source.spanner.StreamCatalog;
import dev.spanline.source.spanner.Versions;
import dev.spanline.source.time.Nanos;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;

/** Reads the columns that updates left alone, as of their commit. Blocks; safe for many threads. */
public final class RowFetcher {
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

  private final DatabaseReader database;
  private final StreamCatalog catalog;
  private final Versions versions;
  private final SourceMetrics metrics;

  public RowFetcher(
      DatabaseReader database, StreamCatalog catalog, Versions versions, SourceMetrics metrics) {
    this.database = database;
    this.catalog = catalog;
    this.versions = versions;
    this.metrics = metrics;
  }

  Outcome fetch(Request request) {
    try {
      return versions.atOrOldest(
          request.time, at -> at == request.time ? exact(request) : late(request, at));
    } catch (StatusRuntimeException e) {
      throw new ConnectException(
          "The unchanged columns of an update to %s at %s cannot be read (%s). Let the connector read the table (a database role needs SELECT on it), or set row.mode=as_captured, or give the stream the value capture type NEW_ROW."
              .formatted(
                  request.shape.table(),
                  Nanos.text(request.time),
                  SpannerErrors.describeWithoutValues(e.getStatus())));
    }
  }

  private Outcome exact(Request request) {
    try {
      return read(request, request.slots, request.time);
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() != Status.Code.NOT_FOUND) {
        throw e;
      }
      StreamCatalog.TableVersion table = catalog.table(request.shape.table(), request.time);
      if (surviving(request, table).equals(request.slots)) {
        throw e;
      }
      return new Differs(table);
    }
  }

  /** Columns that have been dropped or retyped since the commit stay unknown. */
  private Outcome late(Request request, long at) {
    StreamCatalog.TableVersion table = catalog.table(request.shape.table(), at);
    return keyOf(table.columns()).equals(keyOf(request.shape.captured()))
            && !table.columns().isEmpty()
        ? read(request, surviving(request, table), at)
        : new Fetched(request.keys.size(), Map.of(), at, 0);
  }

  private Fetched read(Request request, List<Integer> slots, long at) {
    List<ListValue> keys = request.keys;
    while (true) {
      List<ListValue> asked = keys;
      Fetched fetched = database.retrying(() -> readOnce(request.shape, asked, slots, at));
      if (fetched.count > 0) {
        return fetched;
      }
      keys = keys.subList(0, Math.max(1, fetched.rows.size() / 2));
    }
  }

  /** Gives up, with a count of zero, when the rows turn out too large to hold all at once. */
  private Fetched readOnce(TableShape shape, List<ListValue> keys, List<Integer> slots, long at) {
    metrics.completionReads.increment();
    ReadRequest.Builder request =
        ReadRequest.newBuilder()
            .setTable(shape.table())
            .addAllColumns(shape.namesOf(slots))
            .setKeySet(KeySet.newBuilder().addAllKeys(keys));
    Map<ListValue, Row> found = new HashMap<>();
    long bytes = 0;
    try (Rows rows = database.read(request, at)) {
      for (List<Value> values = rows.next(); values != null; values = rows.next()) {
        if (bytes > MAX_RESULT_BYTES) {
          return new Fetched(0, found, at, bytes);
        }
        if (found.isEmpty()) {
          checkTypes(shape, slots, rows.metadata().getRowType());
        }
        Row row = shape.decode(values, slots);
        found.put(shape.keyOf(row), row);
        bytes += Rows.sizeOf(values);
      }
    }
    return new Fetched(keys.size(), found, at, bytes);
  }

  /**
   * Both are sent as strings, so a column retyped between STRING and BYTES would decode wrongly.
   */
  private static void checkTypes(TableShape shape, List<Integer> slots, StructType actual) {
    for (int i = 0; i < slots.size(); i++) {
      Type type = actual.getFields(i).getType();
      TypeCode code = (type.hasArrayElementType() ? type.getArrayElementType() : type).getCode();
      boolean isText = shape.published().get(slots.get(i)).type().code().equals("STRING");
      boolean isBytes = shape.published().get(slots.get(i)).type().code().equals("BYTES");
      if ((isText && code != TypeCode.STRING) || (isBytes && code != TypeCode.BYTES)) {
        throw Status.NOT_FOUND.asRuntimeException();
      }
    }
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
