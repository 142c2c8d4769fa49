package dev.spanline.tools.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import dev.spanline.bigquery.api.BigQuery;
import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.config.Origin;
import dev.spanline.bigquery.config.TableRules;
import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.bigquery.schema.Binding;
import dev.spanline.bigquery.schema.ColumnNames;
import dev.spanline.bigquery.schema.ExistingColumns;
import dev.spanline.bigquery.schema.FieldCatalog;
import dev.spanline.bigquery.schema.RowField;
import dev.spanline.bigquery.schema.SchemaPlanner;
import dev.spanline.bigquery.schema.Shape;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.bigquery.schema.TableSpec;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.tools.Routing;
import dev.spanline.tools.jdbc.JdbcColumn;
import dev.spanline.tools.jdbc.ValueKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The current-state tables of a BigQuery sink, under the sink's own naming rules. */
final class BigQueryCopy implements Copy {
  private final BigQuerySinkConfig config;

  private final TableRules rules;
  private final Routing routing;
  private final BigQuery api;
  private final BigQueryQueries queries;

  BigQueryCopy(BigQuerySinkConfig config, Routing routing) {
    this.routing = routing;
    this.config = config;
    rules = new TableRules(config);
    api = BigQuery.open(config, Duration.ofMinutes(1));
    queries = new BigQueryQueries(config);
  }

  @Override
  public Optional<TablePair> pair(ComparedTable whole) {
    Origin origin =
        new Origin(routing.route(whole.topic()), whole.origin().database(), whole.origin().table());
    if (!rules.mode(origin).writesCurrentState()) {
      return Optional.empty();
    }
    ComparedTable source = whole.without(rules.ignoredColumns(origin)::contains);
    TableId id = rules.currentState(origin, List.of()).id();
    Duration staleness = Duration.ofMinutes(Math.max(0, config.maxStalenessMinutes()));
    ComparedTable table =
        api.rest()
            .table(id)
            .map(copy -> source.in(column -> typeOf(column, columnOf(column, copy))))
            .orElse(source);
    TablePair.Scan scan =
        rows ->
            api.rest()
                .table(id)
                .ifPresent(copy -> scan(table, id, copy, columnsOf(table, copy), rows));
    return Optional.of(
        new TablePair(
            table,
            id.toString(),
            scan,
            CellFormat.AS_IN_BIGQUERY,
            staleness,
            () ->
                api.rest()
                    .table(id)
                    .map(
                        copy ->
                            new BigQueryRepair(
                                api.write(),
                                table,
                                id,
                                copy,
                                columnsOf(table, copy),
                                (names, rows) -> scan(table, id, copy, names, rows)))));
  }

  @Override
  public void close() {
    api.close();
  }

  /** The copy's name for each column. It need not have that column yet. */
  private List<String> columnsOf(ComparedTable table, Table copy) {
    if (table.kind() != SourceKind.SPANNER) {
      return table.columnNames().stream()
          .map(name -> columnOf(requireNonNull(table.jdbc().get(name)), copy))
          .map(field -> field == null ? "" : field.getName())
          .toList();
    }
    ExistingColumns existing = ExistingColumns.of(copy);
    List<String> names = new ArrayList<>();
    for (RowField placed :
        SchemaPlanner.plan(columns(table), Binding.fields(copy), existing.adopted(), name -> false)
            .placed()) {
      TableFieldSchema filled =
          existing.adopted() ? existing.column(table.columnNames().get(names.size())) : null;
      names.add(filled == null ? placed.name() : filled.getName());
    }
    return names;
  }

  /** The column of its own name if the sink goes on filling that. */
  private static @Nullable TableFieldSchema columnOf(JdbcColumn source, Table copy) {
    TableFieldSchema own = ExistingColumns.of(copy).column(source.name());
    TableFieldSchema newest = newestColumn(source.name(), copy);
    boolean time =
        EnumSet.of(ValueKind.DATE, ValueKind.TIME, ValueKind.TIMESTAMP).contains(source.kind());
    return own != null
            && ((TableSpec.isAdopted(copy) && source.kind() != ValueKind.UNSIGNED)
                || (time && BigQueryCells.typeOf(own).isTime() && isTextOrSame(newest, own)))
        ? own
        : newest;
  }

  private static boolean isTextOrSame(@Nullable TableFieldSchema field, TableFieldSchema own) {
    return field == null || field.equals(own) || BigQueryCells.typeOf(field) == BigQueryType.STRING;
  }

  /** A column whose type has changed goes on in a sibling that is named after the new type. */
  private static @Nullable TableFieldSchema newestColumn(String source, Table copy) {
    String types =
        Arrays.stream(BigQueryType.values()).map(BigQueryType::name).collect(joining("|"));
    Pattern names =
        Pattern.compile(
            Pattern.quote(ColumnNames.legal(source)) + "(__(" + types + ")(_array)?)?",
            Pattern.CASE_INSENSITIVE);
    return Binding.fields(copy).stream()
        .filter(field -> names.matcher(field.getName()).matches())
        .reduce((older, newer) -> newer)
        .orElse(null);
  }

  private static @Nullable ColumnType typeOf(JdbcColumn source, @Nullable TableFieldSchema field) {
    if (field == null) {
      return null;
    }
    BigQueryType type = BigQueryCells.typeOf(field);
    String code = type == BigQueryType.BIGNUMERIC ? SpannerType.NUMERIC.name() : type.name();
    return new ColumnType(
        type == BigQueryType.FLOAT64 && source.kind() == ValueKind.FLOAT
            ? CellFormat.WIDENED_FLOAT
            : code,
        "REPEATED".equals(field.getMode()));
  }

  /**
   * Rows from before a key column changed its type have their key in the column of the old type.
   */
  private void scan(
      ComparedTable table,
      TableId id,
      Table copy,
      List<String> columns,
      Consumer<List<@Nullable Object>> rows) {
    List<CapturedColumn> key = table.kind() == SourceKind.SPANNER ? List.of() : table.key();
    List<Integer> places = key.stream().map(table.columns()::indexOf).toList();
    List<String> older = key.stream().map(column -> ColumnNames.legal(column.name())).toList();
    List<String> asText = columns.stream().map(name -> name + BigQueryCells.TEXT_SIBLING).toList();
    queries.select(
        id,
        copy,
        Stream.of(columns, older, asText).flatMap(List::stream).toList(),
        row -> {
          for (int i = 0; i < columns.size(); i++) {
            Object text = row.get(columns.size() + older.size() + i);
            // What its column could not hold.
            if (text != null && (row.get(i) == null || List.of().equals(row.get(i)))) {
              row.set(i, text);
            }
          }
          for (int i = 0; i < key.size(); i++) {
            if (row.get(places.get(i)) == null
                && row.get(columns.size() + i) instanceof String old) {
              boolean wrapped =
                  old.startsWith("-")
                      && requireNonNull(table.jdbc().get(key.get(i).name())).kind()
                          == ValueKind.UNSIGNED;
              row.set(places.get(i), wrapped ? Long.toUnsignedString(Long.parseLong(old)) : old);
            }
          }
          rows.accept(row.subList(0, columns.size()));
        });
  }

  private List<RowField> columns(ComparedTable table) {
    FieldCatalog catalog = new FieldCatalog();
    BitSet used = new BitSet();
    table
        .columns()
        .forEach(
            column ->
                used.set(
                    catalog.number(
                        FieldCatalog.ROOT,
                        column.name(),
                        typeOf(column.type()),
                        column.type().array())));
    return catalog.columns(new Shape(used, new BitSet()));
  }

  private BigQueryType typeOf(ColumnType type) {
    return switch (type.element()) {
      case BOOL, NUMERIC, DATE, TIMESTAMP -> BigQueryType.valueOf(type.code());
      case INT64, ENUM, PG_OID -> BigQueryType.INT64;
      case FLOAT32, FLOAT64 -> BigQueryType.FLOAT64;
      case BYTES, PROTO -> BigQueryType.BYTES;
      case JSON, PG_JSONB -> config.jsonAsString() ? BigQueryType.STRING : BigQueryType.JSON;
      case STRING, PG_NUMERIC, UUID, OTHER -> BigQueryType.STRING;
    };
  }
}
