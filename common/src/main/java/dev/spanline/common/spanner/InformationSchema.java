package dev.spanline.common.spanner;

import static java.util.stream.Collectors.toSet;

import com.google.cloud.spanner.Dialect;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The rows of a database's information schema at one timestamp. Equal while it has not changed. */
public record InformationSchema(
    Dialect dialect,
    Set<TableRow> tables,
    Set<ColumnRow> columns,
    Set<IndexColumnRow> indexColumns,
    Set<ConstraintRow> constraints,
    Set<ReferenceRow> references) {

  private interface OfTable {
    String table();
  }

  /** {@code parent} is empty unless each row needs a parent row. */
  public record TableRow(String table, String parent, boolean cascades) implements OfTable {}

  public record ColumnRow(
      String table,
      String name,
      long ordinal,
      String type,
      boolean nullable,
      boolean generated,
      boolean backfilling)
      implements OfTable {}

  /** {@code ordinal} is 0 for a column that the index only stores. */
  public record IndexColumnRow(
      String table,
      String index,
      boolean primary,
      boolean unique,
      String column,
      long ordinal,
      boolean descending)
      implements OfTable {}

  /** {@code id} includes the constraint's schema. */
  public record ConstraintRow(
      String table, String id, String name, boolean primary, boolean enforced) implements OfTable {}

  /** One column of a foreign key; {@code ordinal} is its place in the key that it refers to. */
  public record ReferenceRow(
      String table, String id, String column, long ordinal, String targetId, boolean cascades)
      implements OfTable {}

  public Catalog toCatalog() {
    return new CatalogBuilder(this).build();
  }

  /** The same without the tables whose names match. */
  public InformationSchema without(Predicate<String> hidden) {
    return new InformationSchema(
        dialect,
        without(tables, hidden),
        without(columns, hidden),
        without(indexColumns, hidden),
        without(constraints, hidden),
        without(references, hidden));
  }

  public List<String> tableNames() {
    return tables.stream().map(TableRow::table).toList();
  }

  private static <T extends OfTable> Set<T> without(Set<T> rows, Predicate<String> hidden) {
    return rows.stream().filter(row -> !hidden.test(row.table())).collect(toSet());
  }
}
