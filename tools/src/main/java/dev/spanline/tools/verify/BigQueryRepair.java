package dev.spanline.tools.verify;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.cloud.bigquery.storage.v1.ProtoRows;
import com.google.protobuf.ByteString;
import dev.spanline.bigquery.api.ApiFailure;
import dev.spanline.bigquery.api.AppendConnection;
import dev.spanline.bigquery.api.Route;
import dev.spanline.bigquery.api.WriteApi;
import dev.spanline.bigquery.row.RowBuffer;
import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.bigquery.schema.Binding;
import dev.spanline.bigquery.schema.ColumnNames;
import dev.spanline.bigquery.schema.Descriptors;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.bigquery.schema.RowField;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.tools.jdbc.JdbcColumn;
import dev.spanline.tools.jdbc.ValueKind;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Repairs a current-state table. A write has the sequence number of the event that was observed,
 * with the time as one more section. So it beats that event and earlier repairs, and loses to every
 * newer event, in whichever order they arrive. A missing row gets the lowest position.
 */
final class BigQueryRepair implements TableRepair {

  private static final int ROWS_PER_APPEND = 500;
  private static final int BYTES_PER_APPEND = 4 << 20;

  /** Where a row of the copy stands. */
  private record Observed(String key, String position, List<@Nullable Object> keyCells) {}

  private final WriteApi api;
  private final ComparedTable source;
  private final TableId id;
  private final List<TableFieldSchema> fields;
  private final List<String> columns;
  private final BiConsumer<List<String>, Consumer<List<@Nullable Object>>> scan;
  private final KeyGuess keys;
  private final BigQueryCells placing;

  /** Keys that several rows have, so that nothing says which is the right one. */
  private final Set<String> doubled = new HashSet<>();

  private final Map<String, Observed> observed = new HashMap<>();

  /** {@code columns} has the copy's name for each of the source's; {@code scan} reads any. */
  BigQueryRepair(
      WriteApi api,
      ComparedTable source,
      TableId id,
      Table copy,
      List<String> columns,
      BiConsumer<List<String>, Consumer<List<@Nullable Object>>> scan) {
    this.api = api;
    this.source = source;
    this.id = id;
    this.fields = Binding.fields(copy);
    this.columns = columns;
    this.scan = scan;
    this.keys = new KeyGuess(source);
    this.placing = new BigQueryCells(fields);
  }

  @Override
  public int depth() {
    return 0;
  }

  @Override
  public boolean keepsOtherColumns() {
    return false;
  }

  @Override
  public void observe(
      Function<List<@Nullable Object>, @Nullable String> keyOf,
      Map<String, List<@Nullable Object>> inSource) {
    int width = columns.size();
    scan.accept(
        Stream.concat(columns.stream(), Stream.of(MetadataColumns.KEY, MetadataColumns.POSITION))
            .toList(),
        whole -> {
          List<@Nullable Object> row = whole.subList(0, width);
          String storedKey = Objects.toString(whole.get(width), "");
          keys.learn(row, storedKey);
          String key = keyOf.apply(row);
          if (key != null && observed.containsKey(key)) {
            doubled.add(key);
          }
          if (key != null) {
            List<@Nullable Object> keyCells = new ArrayList<>(row);
            IntStream.range(0, width)
                .filter(i -> source.columns().get(i).keyOrdinal() == 0)
                .forEach(i -> keyCells.set(i, null));
            observed.put(
                key,
                new Observed(storedKey, Objects.toString(whole.get(width + 1), "0"), keyCells));
          }
        });
  }

  @Override
  public void upsert(Map<String, List<@Nullable Object>> rows, Consumer<String> problems) {
    List<byte[]> encoded = new ArrayList<>();
    rows.forEach(
        (key, row) ->
            Optional.ofNullable(observed.get(key))
                .or(() -> keys.of(row).map(text -> new Observed(text, "0", row)))
                .ifPresentOrElse(
                    at -> encode("UPSERT", at, row, problems).ifPresent(encoded::add),
                    () ->
                        problems.accept(
                            "the form of a missing row's key cannot be told. Take a snapshot of it.")));
    append(encoded, problems);
  }

  @Override
  public void delete(Set<String> gone, Consumer<String> problems) {
    if (!doubled.isEmpty()) {
      problems.accept("several rows of its copy have one key. Drop the copy, and take a snapshot.");
    }
    append(
        gone.stream()
            .filter(key -> !doubled.contains(key))
            .map(observed::get)
            .filter(Objects::nonNull)
            .flatMap(at -> encode("DELETE", at, at.keyCells(), problems).stream())
            .toList(),
        problems);
  }

  private Optional<byte[]> encode(
      String change, Observed at, List<@Nullable Object> row, Consumer<String> problems) {
    Map<String, @Nullable Object> cells = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int i = 0; i < row.size(); i++) {
      cells.put(columns.get(i), row.get(i));
      JdbcColumn column = source.jdbc().get(source.columnNames().get(i));
      // As the sink does, go on filling the INT64 column that release 0.1.0 made for it.
      if (column != null
          && column.kind() == ValueKind.UNSIGNED
          && row.get(i) instanceof String text) {
        cells.putIfAbsent(ColumnNames.legal(column.name()), new BigInteger(text).longValue());
      }
    }
    for (CapturedColumn key : source.key()) {
      if (row.get(source.columns().indexOf(key)) instanceof String text) {
        placing.fillOlderColumn(cells, key, text);
      }
    }
    placing.moveMisfits(cells);
    cells.put(MetadataColumns.KEY, at.key());
    cells.put(MetadataColumns.POSITION, at.position());
    RowBuffer out = new RowBuffer();
    out.string(1, change);
    out.string(2, at.position() + "/" + Long.toHexString(System.currentTimeMillis()));
    for (int i = 0; i < fields.size(); i++) {
      Object cell = cells.get(fields.get(i).getName());
      try {
        for (Object value : cell instanceof List<?> list ? list : Collections.singletonList(cell)) {
          if (value != null) {
            BigQueryCells.write(out, i + 3, BigQueryCells.typeOf(fields.get(i)), value.toString());
          }
        }
      } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
        problems.accept(
            "column " + fields.get(i).getName() + " cannot hold a value of the source.");
        return Optional.empty();
      }
    }
    return Optional.of(out.finish());
  }

  private void append(List<byte[]> rows, Consumer<String> problems) {
    List<RowField> all =
        new ArrayList<>(
            List.of(
                RowField.required(1, "_CHANGE_TYPE", BigQueryType.STRING),
                RowField.required(2, "_CHANGE_SEQUENCE_NUMBER", BigQueryType.STRING)));
    for (int i = 0; i < fields.size(); i++) {
      TableFieldSchema field = fields.get(i);
      if (BigQueryCells.typeOf(field) != BigQueryType.STRUCT) {
        all.add(
            new RowField(
                i + 3,
                field.getName(),
                BigQueryCells.typeOf(field),
                "REPEATED".equals(field.getMode()),
                false,
                List.of()));
      }
    }
    for (int next = 0; next < rows.size(); ) {
      ProtoRows.Builder batch = ProtoRows.newBuilder();
      for (int bytes = 0;
          next < rows.size()
              && bytes < BYTES_PER_APPEND
              && batch.getSerializedRowsCount() < ROWS_PER_APPEND;
          next++) {
        batch.addSerializedRows(ByteString.copyFrom(rows.get(next)));
        bytes += rows.get(next).length;
      }
      try (AppendConnection connection = api.connect(Route.ofStream(id.defaultStream()))) {
        ApiFailure failure =
            connection
                .append(
                    new AppendConnection.Target(id.defaultStream(), Descriptors.of(all)),
                    batch.build(),
                    AppendConnection.NO_OFFSET)
                .orTimeout(2, TimeUnit.MINUTES)
                .join()
                .failure();
        if (failure != null) {
          problems.accept("BigQuery refuses a write: " + failure.getMessage());
        }
      }
    }
  }
}
