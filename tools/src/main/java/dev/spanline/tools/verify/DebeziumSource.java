package dev.spanline.tools.verify;

import static java.util.Objects.requireNonNull;

import dev.spanline.bigquery.config.Origin;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.sink.mapping.SourceTable;
import dev.spanline.tools.jdbc.DebeziumFile;
import dev.spanline.tools.jdbc.JdbcColumn;
import dev.spanline.tools.jdbc.JdbcDatabase;
import dev.spanline.tools.jdbc.JdbcTable;
import dev.spanline.tools.jdbc.ValueKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A MySQL, MariaDB or PostgreSQL database, as a Debezium connector publishes it. */
final class DebeziumSource implements Source {
  private final DebeziumFile connector;
  private final JdbcDatabase database;

  DebeziumSource(DebeziumFile connector) {
    this.connector = connector;
    this.database = JdbcDatabase.of(connector);
  }

  @Override
  public Map<String, Supplier<ComparedTable>> tables() {
    Map<String, Supplier<ComparedTable>> tables = new LinkedHashMap<>();
    database.tables().forEach(table -> tables.put(table.toString(), () -> published(table)));
    return tables;
  }

  @Override
  public Map<String, List<String>> everything() {
    return database.everything();
  }

  @Override
  public String describe() {
    return "Debezium captures %s.".formatted(database.tables());
  }

  @Override
  public Instant scan(ComparedTable table, Consumer<List<@Nullable Object>> rows) {
    List<JdbcColumn> columns =
        table.columnNames().stream().map(name -> requireNonNull(table.jdbc().get(name))).toList();
    String binaryMode = connector.mode("binary.handling.mode", "bytes");
    database.scan(
        table.table(),
        columns,
        row -> {
          for (int i = 0; i < row.size(); i++) {
            row.set(
                i,
                JdbcSpelling.of(
                    row.get(i), columns.get(i).kind(), table.columns().get(i).type(), binaryMode));
          }
          rows.accept(row);
        });
    return Instant.now();
  }

  @Override
  public void close() {
    database.close();
  }

  private ComparedTable published(JdbcTable table) {
    SourceTable name = table.name();
    Map<String, JdbcColumn> compared = new LinkedHashMap<>();
    List<String> uncompared = new ArrayList<>();
    for (JdbcColumn column : table.columns()) {
      if (column.kind() == ValueKind.OTHER || connector.alters(name, column.name())) {
        uncompared.add(column.name());
      } else {
        compared.put(column.name(), column);
      }
    }
    List<String> key = compared.keySet().containsAll(table.key()) ? table.key() : List.of();
    List<CapturedColumn> columns =
        compared.values().stream()
            .map(
                column ->
                    new CapturedColumn(
                        column.name(),
                        new ColumnType(SpannerType.STRING.name(), column.array()),
                        key.indexOf(column.name()) + 1))
            .toList();
    Origin origin =
        connector.isPostgres()
            ? Origin.ofTable(
                connector.topic(name),
                connector.file().get("database.dbname"),
                name.schema(),
                name.name())
            : new Origin(connector.topic(name), name.schema(), name.name());
    return new ComparedTable(
        name,
        origin,
        connector.file().get("topic.prefix"),
        connector.kind(),
        columns,
        compared,
        uncompared,
        List.of());
  }
}
