package dev.spanline.bigquery.write;

import com.google.api.services.bigquery.model.Table;
import dev.spanline.bigquery.api.ApiFailure;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import dev.spanline.bigquery.api.BigQuery;
import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.config.SinkKeys;
import dev.spanline.bigquery.schema.Binding;
import dev.spanline.bigquery.schema.Ddl;
import dev.spanline.bigquery.schema.ExistingColumns;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.bigquery.schema.RowField;
import dev.spanline.bigquery.schema.SchemaPlan;
import dev.spanline.bigquery.schema.SchemaPlan.Change;
import dev.spanline.bigquery.schema.SchemaPlanner;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.bigquery.schema.TableSpec;
import dev.spanline.bigquery.schema.UnknownFields;
import dev.spanline.bigquery.view.ConsistentViews;
import dev.spanline.common.TaskMetrics;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Decides how a table must change. Each call reads the table afresh, so a failed one can be
 * repeated.
 */
final class BigQueryTableAdmin implements TableAdmin {
  /** Follows the name of a dropped column that BigQuery holds back for time travel. */
  private static final String RECENTLY_DELETED = " was recently deleted";

  private final BigQuery bigQuery;
  private final BigQuerySinkConfig config;
  private final ConsistentViews views;
  private final TableChanges tables;

  BigQueryTableAdmin(BigQuery bigQuery, BigQuerySinkConfig config, TaskMetrics metrics) {
    this.bigQuery = bigQuery;
    this.config = config;
    this.views = new ConsistentViews(bigQuery, config);
    this.tables = new TableChanges(bigQuery, config, metrics);
  }

  @Override
  public Prepared prepare(WantedSchema wanted) {
    Set<String> refusals = new HashSet<>();
    while (true) {
      try {
        return prepare(
            wanted,
            name ->
                refusals.stream().anyMatch(r -> r.contains("`" + name + "`" + RECENTLY_DELETED)));
      } catch (ApiFailure e) {
        if (!e.reason().contains(RECENTLY_DELETED) || !refusals.add(e.reason())) {
          throw e;
        }
      }
    }
  }

  private Prepared prepare(WantedSchema wanted, Predicate<String> withheld) {
    TableSpec spec = wanted.spec();
    Optional<Table> found = bigQuery.rest().table(spec.id());
    ExistingColumns existing = found.map(ExistingColumns::of).orElseGet(ExistingColumns::none);
    if (existing.changesRows(wanted.presumed(), wanted.upcoming())) {
      return new Prepared(existing, null);
    }
    Table table = found.orElseGet(() -> tables.create(spec, wanted.upcoming()));
    if (found.isEmpty() && TableSpec.isAdopted(table)) {
      return new Prepared(ExistingColumns.of(table), null);
    }
    SchemaPlan next = spec.plan(wanted.columns(), table, Binding.fields(table), withheld);
    checkIdentityColumns(spec, table, wanted.columns());
    String objection = spec.objection(table, next).orElse(null);
    if (objection != null) {
      throw new ApiFailure(Kind.FATAL, objection);
    }
    SchemaPlan all = spec.plan(wanted.upcoming(), table, next.fields(), withheld);
    List<Change> changes = new ArrayList<>(next.changes());
    changes.addAll(all.changes());
    if (!changes.isEmpty()) {
      table = tables.patch(spec, table, all.fields(), changes);
    }
    if (spec.currentState()) {
      tables.setStaleness(spec, table);
    }
    views.update(spec, table, wanted.upcoming());
    Binding binding = Binding.of(spec, table, wanted.shape(), next);
    boolean justChanged =
        !changes.isEmpty() || (wanted.afterRefusal() && appendsLag(spec.id(), binding));
    return new Prepared(ExistingColumns.of(table), justChanged ? binding.asJustChanged() : binding);
  }

  /**
   * A table that must not change goes without the sink's own columns, but exactly-once needs these.
   */
  private void checkIdentityColumns(TableSpec spec, Table table, List<RowField> columns) {
    if (spec.unknownFields() == UnknownFields.ADD || !config.exactlyOnce() || spec.currentState()) {
      return;
    }
    List<RowField> identity =
        columns.stream()
            .filter(column -> MetadataColumns.RECORD_IDENTITY.contains(column.name()))
            .toList();
    List<Change> lacking =
        SchemaPlanner.plan(identity, Binding.fields(table), true, name -> false).changes().stream()
            .filter(Change::added)
            .toList();
    if (!lacking.isEmpty()) {
      throw new ApiFailure(
          Kind.FATAL,
          "Exactly-once delivery needs columns that %s does not let the sink add. Run this, then restart the task: %s"
              .formatted(SinkKeys.UNKNOWN_FIELDS, Ddl.alter(spec.id(), lacking)));
    }
  }

  private boolean appendsLag(TableId id, Binding binding) {
    try {
      var seen = bigQuery.write().schema(id);
      return binding.isWiderThan(seen) || binding.isLaxerThan(seen);
    } catch (ApiFailure e) {
      // The next append shows what is wrong.
      return false;
    }
  }

  @Override
  public Binding confirm(TableId id, Binding binding) {
    if (bigQuery.rest().table(id).filter(binding::isCurrentFor).isEmpty()) {
      throw new ApiFailure(Kind.STALE_SCHEMA, "Someone else has changed it.");
    }
    if (binding.isLaxerThan(bigQuery.write().schema(id))) {
      throw new ApiFailure(Kind.STALE_SCHEMA, "Appends still see a column as REQUIRED.");
    }
    return binding;
  }

  @Override
  public void checkAppend(TableId id) {
    bigQuery.permissions().checkAppend(id);
  }

  @Override
  public String address() {
    return bigQuery.rest().address() + " or " + bigQuery.write().address();
  }
}
