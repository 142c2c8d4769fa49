package dev.spanline.tools.verify;

import static java.util.Objects.requireNonNull;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.auth.Credentials;
import com.google.cloud.NoCredentials;
import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryOptions;
import com.google.cloud.bigquery.DataFormatOptions;
import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.FieldValue;
import com.google.cloud.bigquery.FieldValueList;
import com.google.cloud.bigquery.LegacySQLTypeName;
import com.google.cloud.bigquery.QueryJobConfiguration;
import com.google.cloud.bigquery.TableResult;
import dev.spanline.bigquery.api.RestApi;
import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.config.Origin;
import dev.spanline.bigquery.config.TableRules;
import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.bigquery.schema.FieldCatalog;
import dev.spanline.bigquery.schema.RowField;
import dev.spanline.bigquery.schema.SchemaPlanner;
import dev.spanline.bigquery.schema.Shape;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.bigquery.schema.TableSpec;
import dev.spanline.common.change.ColumnType;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The current-state tables of a BigQuery sink, under the sink's own naming rules. */
final class BigQueryCopy implements Copy {
  private final BigQuerySinkConfig config;
  private final String database;
  private final TableRules rules;
  private final RestApi tables;
  private final BigQuery queries;

  BigQueryCopy(BigQuerySinkConfig config, String database) {
    this.config = config;
    this.database = database;
    rules = new TableRules(config);
    Credentials credentials = config.usesEmulator() ? null : config.gcp().credentials();
    tables = new RestApi(config.restUrl(), credentials, Duration.ofMinutes(1));
    queries =
        BigQueryOptions.newBuilder()
            .setHost(config.restUrl())
            .setProjectId(config.gcp().projectId())
            .setCredentials(credentials == null ? NoCredentials.getInstance() : credentials)
            // Otherwise timestamps come as floating-point seconds.
            .setDataFormatOptions(DataFormatOptions.newBuilder().useInt64Timestamp(true).build())
            .build()
            .getService();
  }

  @Override
  public Optional<TablePair> pair(ComparedTable whole) {
    Origin origin = new Origin(whole.topic(), database, whole.name());
    ComparedTable table = whole.without(rules.ignoredColumns(origin)::contains);
    TableId id = rules.currentState(origin, List.of()).id();
    Duration staleness = Duration.ofMinutes(Math.max(0, config.maxStalenessMinutes()));
    return Optional.of(
        new TablePair(
            table,
            id.toString(),
            rows -> tables.table(id).ifPresent(copy -> scan(table, id, copy, rows)),
            CellFormat.AS_IN_BIGQUERY,
            staleness));
  }

  /** By a query, since listing a table leaves out the changes that are not merged yet. */
  private void scan(
      ComparedTable table, TableId id, Table copy, Consumer<List<@Nullable Object>> rows) {
    List<TableFieldSchema> fields = copy.getSchema().getFields();
    List<RowField> placed =
        SchemaPlanner.plan(columns(table), fields, TableSpec.isAdopted(copy), name -> false)
            .placed();
    Projection projection =
        new Projection(
            placed.stream().map(RowField::name).toList(),
            fields.stream().map(TableFieldSchema::getName).toList());
    if (projection.present().isEmpty()) {
      return;
    }
    // No column's name can hold a backtick or a backslash.
    TableResult result =
        query("SELECT `" + String.join("`, `", projection.present()) + "` FROM " + id.sql());
    List<Field> types = requireNonNull(result.getSchema()).getFields();
    for (FieldValueList values : result.iterateAll()) {
      List<@Nullable Object> row = new ArrayList<>();
      for (int i = 0; i < values.size(); i++) {
        row.add(plain(types.get(i), values.get(i)));
      }
      rows.accept(projection.widen(row));
    }
  }

  private TableResult query(String sql) {
    try {
      return queries.query(QueryJobConfiguration.newBuilder(sql).setUseQueryCache(false).build());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while reading BigQuery.", e);
    }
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

  private static @Nullable Object plain(Field field, FieldValue value) {
    if (value.isNull()) {
      return null;
    }
    if (value.getAttribute() == FieldValue.Attribute.REPEATED) {
      return value.getRepeatedValue().stream().map(element -> plain(field, element)).toList();
    }
    return field.getType().equals(LegacySQLTypeName.TIMESTAMP)
        ? Instant.EPOCH.plus(value.getLongValue(), ChronoUnit.MICROS).toString()
        : value.getStringValue();
  }
}
