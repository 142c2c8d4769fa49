package dev.spanline.tools.verify;

import dev.spanline.bigquery.config.Origin;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.mapping.SourceTable;
import dev.spanline.source.config.SourceConfig;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A Spanner database, as Spanline's source publishes it. */
final class SpannerSource implements Source {
  private final SourceConfig config;
  private final SpannerDatabase database;

  SpannerSource(SourceConfig config) {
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
  public String describe() {
    return "The change stream %s watches %s."
        .formatted(config.changeStream(), database.watchedTables());
  }

  @Override
  public Instant scan(ComparedTable table, Consumer<List<@Nullable Object>> rows) {
    return database.scan(table.name(), table.columnNames(), rows);
  }

  @Override
  public void close() {
    database.close();
  }

  private ComparedTable published(String table) {
    Origin origin =
        new Origin(config.topics().of(table), config.spanner().database().getDatabase(), table);
    return new ComparedTable(
        new SourceTable("", table),
        origin,
        "",
        SourceKind.SPANNER,
        config.columns().published(table, database.columns(table)),
        Map.of(),
        List.of());
  }
}
