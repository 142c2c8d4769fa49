package dev.spanline.sink.evolve;

import static java.util.Objects.requireNonNull;

import dev.spanline.common.change.ColumnType;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.common.spanner.SqlDialect;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.convert.SourceType;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.mapping.SourceTable;
import dev.spanline.sink.mapping.TableMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Designs the table or the columns that one source table needs in the target. */
public record TableDesign(
    Evolution evolution,
    SourceTable source,
    SourceKind kind,
    SourceDefinition definition,
    TableMapping mapping,
    Function<String, @Nullable SourceType> declaredTypes,
    SqlDialect sql) {
  /** The key of a table that has none at the source. */
  private static final String ROW_ID = "spanline_row_id";

  private static final ColumnType TEXT = new ColumnType(SpannerType.STRING.name(), false);

  /** {@code name} is legal, and may be {@code s.t}. */
  public SchemaChange create(String name, boolean newSchema) {
    List<String> key = key();
    Map<String, ColumnType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    List<String> names = new ArrayList<>();
    types()
        .keySet()
        .forEach(
            column -> {
              String target = targetName(column);
              // Two that share a name make one column, and the event is then refused for that.
              if (target != null && types.putIfAbsent(target, typeOf(column)) == null) {
                names.add(target);
              }
            });
    key.stream().filter(column -> types.putIfAbsent(column, TEXT) == null).forEach(names::add);
    List<Column> columns = new ArrayList<>();
    for (String column : names) {
      columns.add(
          Column.of(
              column,
              columns.size(),
              ColumnTypes.ddl(requireNonNull(types.get(column)), sql, key.contains(column))));
    }
    Table table = new Table(name, columns, key, Set.of(), 0, List.of(), List.of());
    String create =
        sql.createTable(
            name,
            columns.stream()
                .map(column -> sql.quote(column.name()) + " " + column.declaredType())
                .toList(),
            key.stream().map(sql::quote).toList());
    return new SchemaChange(
        name,
        newSchema ? List.of(sql.createSchema(table.schema()), create) : List.of(create),
        table,
        kind);
  }

  /** Null if the event tells the type of none of these source columns. */
  public @Nullable SchemaChange add(Table table, List<String> columns) {
    List<String> statements =
        columns.stream()
            .filter(types()::containsKey)
            .map(
                column ->
                    "ALTER TABLE %s ADD COLUMN IF NOT EXISTS %s %s"
                        .formatted(
                            sql.table(table.name()),
                            sql.quote(requireNonNull(targetName(column))),
                            ColumnTypes.ddl(typeOf(column), sql, false)))
            .toList();
    return statements.isEmpty() ? null : new SchemaChange(table.name(), statements, null, kind);
  }

  private List<String> key() {
    Map<String, ColumnType> types = types();
    List<String> own = definition.key();
    if (own == null) {
      throw refusal(
          "it does not say which columns are the key",
          "Set key.converter to the one that wrote the topic");
    }
    List<String> key = new ArrayList<>();
    Optional.ofNullable(mapping.shardColumn()).ifPresent(key::add);
    for (String column : own) {
      String target = targetName(column);
      if (target == null || !types.containsKey(column)) {
        throw refusal("its key column " + column + " is left out", "Keep that column");
      }
      key.add(target);
    }
    if (definition.isKeyless()) {
      key.add(Objects.requireNonNullElse(mapping.syntheticKey(), ROW_ID));
    }
    if (key.isEmpty() && sql.isPostgres()) {
      throw refusal("the PostgreSQL dialect has no tables with an empty key", "Use GoogleSQL");
    }
    return key;
  }

  private Map<String, ColumnType> types() {
    Map<String, ColumnType> types = definition.types();
    if (types == null) {
      throw refusal(
          "it carries no types", "Send events with schemas, or load Datastream's Avro files");
    }
    return types;
  }

  /** A declared type speaks only where the event has no more than a number or text. */
  private ColumnType typeOf(String column) {
    ColumnType told = requireNonNull(types().get(column));
    SourceType declared = declaredTypes.apply(column);
    boolean bare = told.element() == SpannerType.INT64 || told.element() == SpannerType.STRING;
    return bare && declared != null && declared != SourceType.PLAIN
        ? new ColumnType(ColumnTypes.of(declared).code(), told.array())
        : told;
  }

  private @Nullable String targetName(String column) {
    String name = mapping.column(column);
    return name == null ? null : evolution.legal(name);
  }

  private BadRecordException refusal(String cause, String remedy) {
    return new BadRecordException(
        "The target lacks a table or a column for %s, and the event cannot supply it: %s."
            .formatted(source, cause),
        remedy + ", or create it yourself.");
  }
}
