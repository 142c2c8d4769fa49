package dev.spanline.bigquery.view;

import com.google.api.services.bigquery.model.Argument;
import com.google.api.services.bigquery.model.Routine;
import com.google.api.services.bigquery.model.RoutineReference;
import com.google.api.services.bigquery.model.StandardSqlDataType;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.ViewDefinition;
import com.google.common.collect.ImmutableSet;
import dev.spanline.bigquery.api.ApiFailure;
import dev.spanline.bigquery.api.BigQuery;
import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.config.SinkKeys;
import dev.spanline.bigquery.schema.Binding;
import dev.spanline.bigquery.schema.ColumnNames;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.bigquery.schema.RowField;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.bigquery.schema.TableSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a changelog's view and table function in step with its columns. Safe on any thread. */
public final class ConsistentViews {
  private static final Logger LOG = LoggerFactory.getLogger(ConsistentViews.class);

  private final BigQuery bigQuery;
  private final WatermarkTable watermarks;

  /** Columns that are not the source table's. */
  private final Set<String> additions;

  public ConsistentViews(BigQuery bigQuery, BigQuerySinkConfig config) {
    this.bigQuery = bigQuery;
    this.additions =
        ImmutableSet.of(
            MetadataColumns.BEFORE,
            MetadataColumns.BEFORE_ABSENT,
            config.keyColumn(),
            config.headersColumn());
    this.watermarks = new WatermarkTable(bigQuery, config);
  }

  /**
   * Blocks, and throws an ApiFailure. Call it before rows go to new columns.
   *
   * @param sent the fields of the rows that are about to be written
   */
  public void update(TableSpec spec, Table changelog, List<RowField> sent) {
    TableSpec.Views views = spec.views();
    if (views == null) {
      return;
    }
    StateQuery query =
        new StateQuery(
            spec.id(),
            fields(changelog),
            spec.keyColumns().stream().map(ColumnNames::legal).toList(),
            sent.stream().map(RowField::name).collect(Collectors.toSet()),
            TableSpec.isAdopted(changelog));
    if (spec.source().isEmpty() || !query.lacking().isEmpty()) {
      LOG.warn(
          "The changelog {} gets no consistent view, since {}.",
          spec.id(),
          spec.source().isEmpty() ? "several tables may share it" : "it lacks " + query.lacking());
      return;
    }
    String newest = watermarks.newest(views.source());
    TableId view =
        new TableId(spec.id().project(), spec.id().dataset(), views.stem() + "_consistent");
    TableId function = new TableId(view.project(), view.dataset(), views.stem() + "_as_of");
    watermarks.createIfMissing();
    boolean changed = putView(spec, view, query.upTo(newest));
    changed |= putFunction(function, query.upTo(StateQuery.TIME, newest));
    // Another task may have added a column, and these definitions would have replaced its own.
    if (changed
        && !bigQuery
            .rest()
            .table(spec.id())
            .map(this::fields)
            .equals(Optional.of(query.fields()))) {
      throw new ApiFailure(
          ApiFailure.Kind.TRANSIENT, "It changed while its views were being defined.");
    }
  }

  private List<TableFieldSchema> fields(Table changelog) {
    return Binding.fields(changelog).stream()
        .filter(field -> !additions.contains(field.getName()))
        .toList();
  }

  private boolean putView(TableSpec spec, TableId id, String sql) {
    Table wanted = new Table().setView(new ViewDefinition().setQuery(sql).setUseLegacySql(false));
    Table found = bigQuery.rest().table(id).orElse(null);
    if (found == null) {
      bigQuery.rest().create(id, wanted.setLabels(spec.labels()).setTableReference(id.reference()));
    } else if (found.getView() == null
        || !TableSpec.label(found, TableSpec.SOURCE_LABEL)
            .equals(spec.labels().get(TableSpec.SOURCE_LABEL))) {
      throw new ApiFailure(
          ApiFailure.Kind.FATAL,
          "Its view would be %s, but that name is taken. Drop what has it, or change %s."
              .formatted(id, SinkKeys.VIEW_TEMPLATE));
    } else if (sql.equals(found.getView().getQuery())) {
      return false;
    } else {
      bigQuery.rest().patch(id, found, wanted);
    }
    LOG.info("Defined the view {}.", id);
    return true;
  }

  private boolean putFunction(TableId id, String sql) {
    Routine found = bigQuery.rest().routine(id).orElse(null);
    if (found != null && sql.equals(found.getDefinitionBody())) {
      return false;
    }
    if (found != null && !String.valueOf(found.getDefinitionBody()).contains(StateQuery.TIME)) {
      throw new ApiFailure(
          ApiFailure.Kind.FATAL,
          "Its table function would be %s, but that name is taken. Drop what has it, or change %s."
              .formatted(id, SinkKeys.VIEW_TEMPLATE));
    }
    bigQuery
        .rest()
        .put(
            id,
            found,
            new Routine()
                .setRoutineReference(
                    new RoutineReference()
                        .setProjectId(id.project())
                        .setDatasetId(id.dataset())
                        .setRoutineId(id.table()))
                .setRoutineType("TABLE_VALUED_FUNCTION")
                .setLanguage("SQL")
                .setArguments(
                    List.of(
                        new Argument()
                            .setName(StateQuery.TIME)
                            .setDataType(new StandardSqlDataType().setTypeKind("TIMESTAMP"))))
                .setDefinitionBody(sql));
    return true;
  }
}
