package dev.spanline.bigquery.write;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableSchema;
import dev.spanline.bigquery.api.ApiFailure;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import dev.spanline.bigquery.api.BigQuery;
import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.config.SinkKeys;
import dev.spanline.bigquery.schema.Ddl;
import dev.spanline.bigquery.schema.RowField;
import dev.spanline.bigquery.schema.SchemaPlan.Change;
import dev.spanline.bigquery.schema.SchemaPlanner;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.bigquery.schema.TableSpec;
import dev.spanline.common.TaskMetrics;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates and patches tables, or says what to run by hand where the settings forbid that. */
final class TableChanges {
  private static final Logger LOG = LoggerFactory.getLogger(TableChanges.class);

  /** The REST API never returns max_staleness, so this label says what it was set to. */
  private static final String STALENESS_LABEL = "spanline-staleness";

  private final BigQuery bigQuery;
  private final BigQuerySinkConfig config;
  private final LongAdder created;
  private final LongAdder patched;

  TableChanges(BigQuery bigQuery, BigQuerySinkConfig config, TaskMetrics metrics) {
    this.bigQuery = bigQuery;
    this.config = config;
    this.created = metrics.counter("new-tables-total", "Tables that this task created.");
    this.patched =
        metrics.counter("schema-changes-total", "Columns that this task added or relaxed.");
  }

  Table create(TableSpec spec, List<RowField> columns) {
    Table table = spec.newTable(columns);
    if (!config.createsTables()) {
      throw byHand("It does not exist", SinkKeys.TABLES_CREATE, Ddl.create(spec.id(), table));
    }
    Table made = bigQuery.rest().create(spec.id(), table);
    created.increment();
    LOG.info("Created the table {}.", spec.id());
    warnOfSiblings(
        spec.id(), SchemaPlanner.plan(columns, List.of(), false, name -> false).changes());
    return made;
  }

  Table patch(TableSpec spec, Table table, List<TableFieldSchema> fields, List<Change> changes) {
    if (!config.evolvesSchemas()) {
      throw byHand(
          "Its schema must change", SinkKeys.SCHEMA_EVOLUTION, Ddl.alter(spec.id(), changes));
    }
    Table schema = new Table().setSchema(new TableSchema().setFields(fields));
    Table changed;
    try {
      changed = bigQuery.rest().patch(spec.id(), table, schema);
    } catch (ApiFailure e) {
      if (e.kind() != Kind.FORBIDDEN || !hasPolicyTags(fields)) {
        throw e;
      }
      changed = alter(spec.id(), changes, e);
    }
    patched.add(changes.size());
    LOG.info("Changed the table {}: {}.", spec.id(), changes);
    warnOfSiblings(spec.id(), changes);
    return changed;
  }

  /**
   * A patch must repeat the policy tags, which takes the right to set them. DDL leaves them alone.
   */
  private Table alter(TableId id, List<Change> changes, ApiFailure ofPatch) {
    String remedy =
        " The table has policy tags. Grant the connector bigquery.tables.setCategory and datacatalog.taxonomies.get, or, for top-level columns, roles/bigquery.jobUser.";
    if (changes.stream().anyMatch(change -> !change.parent().isEmpty())) {
      throw new ApiFailure(Kind.FORBIDDEN, ofPatch.reason() + remedy);
    }
    try {
      changes.forEach(
          change -> bigQuery.queries().run(Ddl.alter(id, List.of(change)), Map.of(), row -> {}));
    } catch (ApiFailure e) {
      throw e.kind() == Kind.FORBIDDEN ? new ApiFailure(Kind.FORBIDDEN, e.reason() + remedy) : e;
    }
    return bigQuery
        .rest()
        .table(id)
        .orElseThrow(() -> new ApiFailure(Kind.NOT_FOUND, "It has been dropped."));
  }

  private static boolean hasPolicyTags(List<TableFieldSchema> fields) {
    return fields.stream()
        .anyMatch(
            field ->
                field.getPolicyTags() != null
                    || (field.getFields() != null && hasPolicyTags(field.getFields())));
  }

  void setStaleness(TableSpec spec, Table table) {
    int minutes = config.maxStalenessMinutes();
    String label = Integer.toString(minutes);
    if (minutes < 0 || TableSpec.label(table, STALENESS_LABEL).equals(label)) {
      return;
    }
    String sql = "ALTER TABLE %s SET OPTIONS (max_staleness = INTERVAL %s MINUTE)";
    bigQuery.queries().run(sql.formatted(spec.id().sql(), label), Map.of(), row -> {});
    // The statement changed the etag, and labels are merged, so this patch needs no condition.
    Table labelled = new Table().setLabels(Map.of(STALENESS_LABEL, label));
    bigQuery.rest().patch(spec.id(), new Table(), labelled);
    LOG.info("Set max_staleness of the table {} to {} minutes.", spec.id(), minutes);
  }

  private static ApiFailure byHand(String problem, String key, String ddl) {
    return new ApiFailure(
        Kind.FATAL,
        "%s, and %s is false. Run this, then restart the task: %s".formatted(problem, key, ddl));
  }

  private static void warnOfSiblings(TableId id, List<Change> changes) {
    for (Change change : changes) {
      if (!change.beside().isEmpty()) {
        LOG.warn(
            "Some values do not fit the column {} of {}, and go to the new column {}. Queries must read both. If they are numbers for a time, set {}.",
            change.parent() + change.beside(),
            id,
            change.parent() + change.field().getName(),
            SinkKeys.TIME_UNITS);
      }
    }
  }
}
