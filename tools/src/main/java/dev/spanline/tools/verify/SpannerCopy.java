package dev.spanline.tools.verify;

import dev.spanline.common.change.ColumnType;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.mapping.TableMapping;
import dev.spanline.tools.SpannerSinkTarget;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The target database of a Spanner sink, under the sink's own name mapping. */
final class SpannerCopy implements Copy {
  private final SpannerSinkTarget sink;
  private final SpannerDatabase database;

  SpannerCopy(Map<String, String> settings) {
    sink = new SpannerSinkTarget(settings);
    database = new SpannerDatabase(sink.config().spanner(), "");
  }

  @Override
  public Optional<TablePair> pair(ComparedTable table) {
    return sink.mapping()
        .of(table.table())
        .map(names -> pair(table.without(column -> names.column(column) == null), names));
  }

  private TablePair pair(ComparedTable source, TableMapping names) {
    Table copy = sink.table(source.table(), names);
    if (copy == null) {
      return new TablePair(
          source,
          names.name() + (source.kind() == SourceKind.SPANNER ? "" : " (absent)"),
          rows -> {},
          CellFormat.EXACT,
          Duration.ZERO,
          Optional::empty);
    }
    ComparedTable table =
        source.in(
            column -> {
              Column found = sink.column(copy, names, column.name());
              return found == null ? null : ColumnType.of(found);
            });
    List<@Nullable Column> columns =
        table.columnNames().stream()
            .<@Nullable Column>map(name -> sink.column(copy, names, name))
            .toList();
    Column shardColumn = names.shardColumn() == null ? null : copy.column(names.shardColumn());
    Map<Column, String> shard =
        shardColumn == null
            ? Map.of()
            : Map.of(shardColumn, sink.mapping().shardId(table.server(), table.table()));
    TablePair.Scan scan = rows -> scan(copy, columns, shard, rows);
    return new TablePair(
        table,
        copy.name() + (shard.isEmpty() ? "" : " " + shard.values()),
        scan,
        CellFormat.EXACT,
        Duration.ZERO,
        () -> Optional.of(new SpannerRepair(sink, table, copy, columns, shard, scan)));
  }

  /** The rows of other shards are left out. */
  private void scan(
      Table copy,
      List<@Nullable Column> columns,
      Map<Column, String> shard,
      Consumer<List<@Nullable Object>> rows) {
    List<String> wanted =
        Stream.concat(columns.stream(), shard.keySet().stream())
            .map(column -> column == null ? "" : column.name())
            .toList();
    Projection projection =
        new Projection(wanted, copy.columns().stream().map(Column::name).toList());
    if (!projection.present().isEmpty()) {
      database.scan(
          copy.name(),
          projection.present(),
          narrow -> {
            List<@Nullable Object> row = projection.widen(narrow);
            if (shard.isEmpty() || shard.containsValue(row.remove(columns.size()))) {
              rows.accept(row);
            }
          });
    }
  }

  @Override
  public void close() {
    database.close();
    sink.close();
  }
}
