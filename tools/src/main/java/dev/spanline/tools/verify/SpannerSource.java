package dev.spanline.tools.verify;

import dev.spanline.bigquery.config.Origin;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.mapping.SourceTable;
import dev.spanline.source.config.Concealment;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.publish.Concealer;
import dev.spanline.tools.Routing;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A Spanner database, as Spanline's source publishes it. */
final class SpannerSource implements Source {
  private final SourceConfig config;
  private final Routing routing;
  private final SpannerDatabase database;

  SpannerSource(SourceConfig config, Routing routing) {
    this.routing = routing;
    this.config = config;
    this.database = new SpannerDatabase(config.spanner(), config.changeStream());
  }

  @Override
  public Map<String, Supplier<ComparedTable>> tables() {
    Map<String, Supplier<ComparedTable>> tables = new LinkedHashMap<>();
    database.watchedTables().stream()
        .filter(config.tables()::accepts)
        .forEach(table -> tables.put(table, () -> published(table)));
    return tables;
  }

  @Override
  public Map<String, List<String>> everything() {
    return database.everything();
  }

  @Override
  public String describe() {
    return "The change stream %s watches %s."
        .formatted(config.changeStream(), database.watchedTables());
  }

  @Override
  public Instant scan(ComparedTable table, Consumer<List<@Nullable Object>> rows) {
    Map<String, Concealer> concealers = concealers(table.name(), database.columns(table.name()));
    List<String> names = table.columnNames();
    return database.scan(
        table.name(),
        names,
        row -> {
          for (int i = 0; i < row.size(); i++) {
            Concealer concealer = concealers.get(names.get(i));
            if (concealer != null) {
              row.set(i, concealer.concealText(row.get(i)));
            }
          }
          rows.accept(row);
        });
  }

  @Override
  public void close() {
    database.close();
  }

  private ComparedTable published(String table) {
    Origin origin =
        new Origin(
            routing.route(config.topics().of(table)),
            config.spanner().database().getDatabase(),
            table);
    List<CapturedColumn> captured = database.columns(table);
    Map<String, Concealer> concealers = concealers(table, captured);
    List<CapturedColumn> columns =
        config.columns().published(table, captured).stream()
            .map(
                column ->
                    new CapturedColumn(
                        column.name(),
                        Optional.ofNullable(concealers.get(column.name()))
                            .map(Concealer::type)
                            .orElse(column.type()),
                        column.keyOrdinal()))
            .toList();
    return new ComparedTable(
        new SourceTable("", table),
        origin,
        "",
        SourceKind.SPANNER,
        columns,
        Map.of(),
        List.of(),
        List.of());
  }

  private Map<String, Concealer> concealers(String table, List<CapturedColumn> columns) {
    Concealment concealment = config.concealment();
    Map<String, Concealer> byColumn = new HashMap<>();
    for (CapturedColumn column : columns) {
      Optional.ofNullable(Concealer.of(concealment, table, column))
          .ifPresent(one -> byColumn.put(column.name(), one));
    }
    return byColumn;
  }
}
