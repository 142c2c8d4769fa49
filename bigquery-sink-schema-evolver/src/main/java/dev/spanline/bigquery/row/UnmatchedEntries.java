package dev.spanline.bigquery.row;

import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.config.ColumnEntry;
import dev.spanline.bigquery.config.Origin;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.common.config.FilterCheck;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns of the entries of column lists that match no column that the task has met: once after its
 * first records, and once more when the table that an entry names has come without that column.
 */
final class UnmatchedEntries {
  private static final Logger LOG = LoggerFactory.getLogger(UnmatchedEntries.class);
  private static final int MAX_NAMES = 20_000;

  private final Set<ColumnEntry> unmatched;
  private final Set<ColumnEntry> due = new LinkedHashSet<>();
  private final Set<ColumnEntry> warned = new HashSet<>();
  private final Set<ColumnEntry> metItsTable = new HashSet<>();
  private final Set<String> names = new HashSet<>();

  UnmatchedEntries(BigQuerySinkConfig config) {
    unmatched = new LinkedHashSet<>(ColumnEntry.all(config));
    // The sink writes these without asking whether they are ignored.
    unmatched.removeIf(
        entry ->
            entry.text().endsWith(MetadataColumns.KEY)
                || entry.text().endsWith(MetadataColumns.FINGERPRINT));
  }

  /** The same test, which also takes note of the columns that it is asked about. */
  Predicate<String> noting(Origin origin, Predicate<String> test) {
    Set<String> met = new HashSet<>();
    return column -> {
      if (!unmatched.isEmpty() && met.size() < MAX_NAMES && met.add(column)) {
        meet(origin.table(), column);
      }
      return test.test(column);
    };
  }

  /** Call this between records, so that each is seen whole. */
  void warn() {
    for (ColumnEntry entry : due) {
      FilterCheck.warn(entry.key() + ", in this task's records so far", entry.text(), names);
      warned.add(entry);
    }
    due.clear();
  }

  private void meet(String table, String column) {
    if (names.size() < MAX_NAMES) {
      names.add(column);
      names.add(table + "." + column);
    }
    for (var entries = unmatched.iterator(); entries.hasNext(); ) {
      ColumnEntry entry = entries.next();
      if (entry.columnsIn(table).stream().anyMatch(column::equalsIgnoreCase)) {
        entries.remove();
        due.remove(entry);
        if (warned.contains(entry)) {
          LOG.info("{}: '{}' now matches {}.{}.", entry.key(), entry.text(), table, column);
        }
      } else if (entry.names(table) && !metItsTable.contains(entry)) {
        metItsTable.add(entry);
        due.add(entry);
      } else if (!warned.contains(entry)) {
        due.add(entry);
      }
    }
  }
}
