package dev.spanline.tools.verify;

import com.google.cloud.spanner.Value;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.apply.GuardedWrites;
import dev.spanline.sink.convert.BytesEncoding;
import dev.spanline.sink.convert.SourceType;
import dev.spanline.sink.convert.ValueConverter;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.RowWrite;
import dev.spanline.tools.SpannerSinkTarget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Repairs a table of a Spanner sink, under the locks that the sink itself takes. */
final class SpannerRepair implements TableRepair {
  private final ComparedTable source;
  private final Table table;
  private final List<@Nullable Column> columns;
  private final Map<Column, String> shard;
  private final TablePair.Scan copy;
  private final int depth;
  private final GuardedWrites writes;
  private final ValueConverter converter = new ValueConverter(BytesEncoding.BASE64, Set.of());
  private final Map<String, RowKey> inCopy = new HashMap<>();

  /** {@code columns} has the target's column for each of the source's, where there is one. */
  SpannerRepair(
      SpannerSinkTarget sink,
      ComparedTable source,
      Table table,
      List<@Nullable Column> columns,
      Map<Column, String> shard,
      TablePair.Scan copy) {
    this.source = source;
    this.table = table;
    this.columns = columns;
    this.shard = shard;
    this.copy = copy;
    this.depth = sink.catalog().depth(table);
    this.writes = sink.guardedWrites(table, source.kind());
  }

  @Override
  public int depth() {
    return depth;
  }

  @Override
  public boolean keepsOtherColumns() {
    return true;
  }

  @Override
  public void observe(
      Function<List<@Nullable Object>, @Nullable String> keyOf,
      Map<String, List<@Nullable Object>> inSource) {
    Set<RowKey> keys = new HashSet<>();
    copy.forEach(
        row -> {
          String key = keyOf.apply(row);
          if (key != null) {
            write(row, true, unused -> {}).ifPresent(one -> inCopy.put(key, one.key()));
          }
        });
    keys.addAll(inCopy.values());
    inSource
        .values()
        .forEach(row -> write(row, true, unused -> {}).ifPresent(one -> keys.add(one.key())));
    writes.observe(keys);
  }

  @Override
  public void upsert(Map<String, List<@Nullable Object>> rows, Consumer<String> problems) {
    List<RowWrite> upserts = new ArrayList<>();
    rows.forEach(
        (key, row) ->
            write(row, false, problems)
                .ifPresent(
                    write -> {
                      RowKey old = inCopy.get(key);
                      if (old != null && !old.equals(write.key())) {
                        problems.accept(
                            "a row's key in the target has changed. Take a snapshot of it.");
                      } else if (old == null && !source.uncompared().isEmpty()) {
                        problems.accept(
                            "a missing row would lack "
                                + source.uncompared()
                                + ". Take a snapshot of it.");
                      } else {
                        upserts.add(write);
                      }
                    }));
    writes.write(upserts, problems);
  }

  @Override
  public void delete(Set<String> keys, Consumer<String> problems) {
    writes.write(
        keys.stream().map(inCopy::get).filter(Objects::nonNull).map(RowWrite::delete).toList(),
        problems);
  }

  private Optional<RowWrite> write(
      List<@Nullable Object> row, boolean keyOnly, Consumer<String> problems) {
    @Nullable Value[] values = new Value[table.columns().size()];
    try {
      shard.forEach(
          (column, id) ->
              values[column.index()] = converter.convert(id, SourceType.PLAIN, table, column));
      for (int i = 0; i < columns.size(); i++) {
        Column column = columns.get(i);
        if (column != null && (!keyOnly || table.key().contains(column))) {
          values[column.index()] = converter.convert(row.get(i), floats(column), table, column);
        } else if (column == null && row.get(i) != null) {
          problems.accept("the target has no column for " + source.columnNames().get(i) + ".");
        }
      }
    } catch (BadRecordException e) {
      problems.accept(String.valueOf(e.getMessage()));
      return Optional.empty();
    }
    Value[] key =
        table.key().stream()
            .map(column -> values[column.index()])
            .filter(Objects::nonNull)
            .toArray(Value[]::new);
    if (key.length < table.key().size()) {
      problems.accept("the source has nothing for a part of the target's key.");
      return Optional.empty();
    }
    return Optional.of(
        new RowWrite(new RowKey(table, key), RowWrite.MutationType.INSERT_OR_UPDATE, values));
  }

  /** Read as a decimal, a float's text would lose the sign of zero. */
  private static SourceType floats(Column column) {
    return column.type() == SpannerType.FLOAT32
        ? SourceType.FLOAT
        : column.type() == SpannerType.FLOAT64 ? SourceType.DOUBLE : SourceType.PLAIN;
  }
}
