package dev.spanline.bigquery;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import dev.spanline.bigquery.api.RestApi;
import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.config.ColumnEntry;
import dev.spanline.bigquery.config.SinkKeys;
import dev.spanline.bigquery.config.TableRules;
import dev.spanline.bigquery.schema.Binding;
import dev.spanline.bigquery.schema.ColumnNames;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.common.config.FilterCheck;
import dev.spanline.common.config.Validation;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the entries of column lists that can be seen to match nothing before any record comes. */
final class ColumnListChecks {
  private static final Pattern ENVELOPE_PATH =
      Pattern.compile("(.+\\.)?(?:after|before)\\.(.+)", Pattern.CASE_INSENSITIVE);

  private ColumnListChecks() {}

  /** Paths into the envelope, wildcards, a table alone, and misspelt columns of the sink's own. */
  static void checkForms(Validation validation, List<ColumnEntry> entries) {
    for (ColumnEntry entry : entries) {
      Matcher path = ENVELOPE_PATH.matcher(entry.text());
      String column = ColumnNames.folded(columnOf(entry));
      if (path.matches()) {
        String meant = (path.group(1) == null ? "" : path.group(1)) + path.group(2);
        FilterCheck.report(validation, entry.key(), entry.text(), List.of(meant));
      } else if (column.isEmpty() || entry.text().contains("*")) {
        FilterCheck.report(validation, entry.key(), entry.text(), List.of());
      } else if (column.startsWith("_metadata_") && !MetadataColumns.isReserved(column)) {
        FilterCheck.report(validation, entry.key(), entry.text(), MetadataColumns.names());
      }
    }
  }

  /** Not for ignored columns: a table lacks those just as it lacks a misspelt one. */
  static void checkAgainstTables(Validation validation, BigQuerySinkConfig config, RestApi rest) {
    TableRules rules = new TableRules(config);
    for (ColumnEntry entry : ColumnEntry.all(config)) {
      int dot = entry.text().lastIndexOf('.');
      if (dot <= 0 || entry.key().equals(SinkKeys.IGNORED_COLUMNS)) {
        continue;
      }
      String table = entry.text().substring(0, dot).strip();
      List<Table> existing =
          rules.tablesOf(table).stream().flatMap(id -> rest.table(id).stream()).toList();
      List<String> columns =
          existing.stream()
              .flatMap(found -> Binding.fields(found).stream())
              .map(TableFieldSchema::getName)
              .toList();
      String column = columnOf(entry);
      if (!columns.isEmpty()
          && columns.stream().noneMatch(column::equalsIgnoreCase)
          && !columns.contains(ColumnNames.legal(column))) {
        List<String> known = columns.stream().map(name -> table + "." + name).toList();
        FilterCheck.report(validation, entry.key(), entry.text(), known);
      }
    }
  }

  private static String columnOf(ColumnEntry entry) {
    return entry.text().substring(entry.text().lastIndexOf('.') + 1).strip();
  }
}
