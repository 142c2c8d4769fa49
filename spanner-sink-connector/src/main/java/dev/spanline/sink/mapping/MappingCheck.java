package dev.spanline.sink.mapping;

import static dev.spanline.sink.mapping.MappingSettings.COLUMN_OVERRIDES;
import static dev.spanline.sink.mapping.MappingSettings.DROP_COLUMNS;
import static dev.spanline.sink.mapping.MappingSettings.DROP_TABLES;
import static dev.spanline.sink.mapping.MappingSettings.OVERRIDES_FILE;
import static dev.spanline.sink.mapping.MappingSettings.TABLE_OVERRIDES;
import static java.util.Objects.requireNonNull;

import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.convert.SourceType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the entries of the mapping's settings that match no table or column. */
public final class MappingCheck {
  /** Takes an entry that matches none of the {@code known} names. */
  @FunctionalInterface
  public interface Report {
    void unmatched(String key, String entry, Collection<String> known);
  }

  /**
   * One table or column that a setting names. The table is empty for a column of every table.
   *
   * @param newName an override's; such an entry has the names that the session file leaves
   */
  private record Entry(
      String key, String table, @Nullable String column, @Nullable String newName) {
    String text() {
      return column == null ? table : new ColumnReference(table, column).toString();
    }
  }

  private final NameMapping mapping;
  private final SessionFile session;
  private final List<Entry> entries = new ArrayList<>();

  MappingCheck(NameMapping mapping) {
    this.mapping = mapping;
    this.session = mapping.session();
    Overrides overrides = mapping.overrides();
    String tablesKey = overrides.inFile() ? OVERRIDES_FILE : TABLE_OVERRIDES;
    String columnsKey = overrides.inFile() ? OVERRIDES_FILE : COLUMN_OVERRIDES;
    mapping.droppedTables().forEach(table -> add(DROP_TABLES, table, null, null));
    mapping.droppedColumns().forEach(name -> add(DROP_COLUMNS, name.table(), name.column(), null));
    mapping
        .types()
        .forEach(
            (table, types) ->
                types.keySet().forEach(name -> add(SourceType.KEY, table, name, null)));
    overrides.tables().forEach((table, name) -> add(tablesKey, table, null, name));
    overrides
        .columns()
        .forEach((table, names) -> names.forEach((from, to) -> add(columnsKey, table, from, to)));
  }

  public boolean hasEntries() {
    return !entries.isEmpty();
  }

  /** A session file lists every table, but names only one shard's database, so that is ignored. */
  public void againstSession(Report report) {
    if (!session.sourceColumns().isEmpty()) {
      entries.forEach(
          entry -> match(entry, bare(entry.table()), session.sourceColumns(), true, report));
    }
  }

  /** {@code seen} has the source tables that a task has read so far, with their columns. */
  public void againstEvents(Map<SourceTable, Set<String>> seen, Report report) {
    entries.forEach(entry -> match(entry, entry.table(), seen, false, report));
  }

  /** Checks new names, and the tables that entries name. Dropped tables are not expected there. */
  public void againstTarget(Catalog target, Report report) {
    List<String> tableNames = target.tables().stream().map(Table::name).toList();
    for (Entry entry : entries) {
      if (entry.table().isEmpty() || isDropped(entry)) {
        continue;
      }
      String newName = entry.newName();
      boolean renamesTable = newName != null && entry.column() == null;
      Set<String> wanted =
          renamesTable ? Set.of(bare(requireNonNull(newName))) : destinations(entry);
      List<Table> tables =
          target.tables().stream()
              .filter(table -> AnyCase.contains(wanted, bare(table.name())))
              .toList();
      if (tables.isEmpty()) {
        report.unmatched(
            entry.key(), renamesTable ? requireNonNull(newName) : entry.text(), tableNames);
      } else if (newName != null
          && !renamesTable
          && tables.stream().allMatch(table -> table.column(newName) == null)) {
        report.unmatched(
            entry.key(),
            entry.table() + "." + newName,
            tables.get(0).columns().stream().map(one -> entry.table() + "." + one.name()).toList());
      }
    }
  }

  private void add(String key, String table, @Nullable String column, @Nullable String newName) {
    entries.add(new Entry(key, table, column, newName));
  }

  private void match(
      Entry entry,
      String table,
      Map<SourceTable, Set<String>> source,
      boolean complete,
      Report report) {
    String column = entry.column();
    List<String> tables = new ArrayList<>();
    List<String> columns = new ArrayList<>();
    for (Map.Entry<SourceTable, Set<String>> one : source.entrySet()) {
      TableMapping names = namesFor(entry, one.getKey());
      SourceTable named = new SourceTable(one.getKey().schema(), names.name());
      tables.add(named.name());
      if (!table.isEmpty() && !named.isNamed(table)) {
        continue;
      }
      List<String> own =
          one.getValue().stream().map(names::column).filter(Objects::nonNull).toList();
      if (column == null || AnyCase.contains(own, column)) {
        return;
      }
      own.forEach(name -> columns.add(new ColumnReference(entry.table(), name).toString()));
    }
    // A task cannot judge a column of a table that it has not read; another task may have it.
    if (!columns.isEmpty() || column == null || complete) {
      report.unmatched(entry.key(), entry.text(), columns.isEmpty() ? tables : columns);
    }
  }

  private TableMapping namesFor(Entry entry, SourceTable table) {
    TableMapping unchanged = TableMapping.unchanged(table.name());
    return entry.newName() == null ? unchanged : session.of(table).orElse(unchanged);
  }

  private boolean isDropped(Entry entry) {
    return mapping.droppedTables().stream().anyMatch(table -> sameTable(table, entry.table()))
        || (entry.newName() == null && session.of(split(entry.table())).isEmpty());
  }

  /** Every name that the entry's table may have in the target, since its schema is not known. */
  private Set<String> destinations(Entry entry) {
    SourceTable table = split(entry.table());
    String name =
        entry.newName() == null
            ? bare(session.of(table).map(TableMapping::name).orElse(table.name()))
            : table.name();
    Set<String> names = new HashSet<>(Set.of(name));
    mapping.overrides().tables().entrySet().stream()
        .filter(pair -> sameTable(pair.getKey(), name))
        .forEach(pair -> names.add(bare(pair.getValue())));
    return names;
  }

  private static boolean sameTable(String a, String b) {
    return bare(a).equalsIgnoreCase(bare(b));
  }

  private static SourceTable split(String table) {
    return new SourceTable(table.substring(0, Math.max(table.indexOf('.'), 0)), bare(table));
  }

  private static String bare(String table) {
    return table.substring(table.indexOf('.') + 1);
  }
}
