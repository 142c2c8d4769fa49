package dev.spanline.common.spanner;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table. Compared by identity: a schema change makes new instances. */
public final class Table {
  private final String name;
  private final List<Column> columns;
  private final List<Column> key;
  private final Set<String> descending;
  private final int indexCells;
  private final List<String> constraintNames;
  private final List<UniqueIndex> uniqueIndexes;
  private final NameLookup<Column> byName;

  public Table(
      String name,
      List<Column> columns,
      List<String> key,
      Set<String> descending,
      int indexCells,
      List<String> constraintNames,
      List<UniqueIndex> uniqueIndexes) {
    this.name = name;
    this.columns = List.copyOf(columns);
    this.byName = new NameLookup<>(columns, Column::name);
    this.key = key.stream().map(byName::find).map(Objects::requireNonNull).toList();
    this.descending = Set.copyOf(descending);
    this.indexCells = indexCells;
    this.constraintNames = List.copyOf(constraintNames);
    this.uniqueIndexes = List.copyOf(uniqueIndexes);
  }

  /** {@code t}, or {@code s.t} in a named schema. */
  public String name() {
    return name;
  }

  /** Empty for the default schema. */
  public String schema() {
    return name.substring(0, Math.max(name.indexOf('.'), 0));
  }

  public List<Column> columns() {
    return columns;
  }

  /** The column with this name, ignoring case unless that is ambiguous. */
  public @Nullable Column column(String columnName) {
    return byName.find(columnName);
  }

  /** The key columns, in key order. */
  public List<Column> key() {
    return key;
  }

  public boolean isDescending(Column keyColumn) {
    return descending.contains(keyColumn.name());
  }

  /** The most that secondary indexes add to the mutation count of one row's write. */
  public int indexCells() {
    return indexCells;
  }

  /** The names of its indexes, foreign keys and checks. */
  public List<String> constraintNames() {
    return constraintNames;
  }

  /** Those whose clashes the sink can foresee. Spanner alone checks any others. */
  public List<UniqueIndex> uniqueIndexes() {
    return uniqueIndexes;
  }

  @Override
  public String toString() {
    return name;
  }
}
