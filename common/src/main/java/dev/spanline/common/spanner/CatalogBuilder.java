package dev.spanline.common.spanner;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.spanline.common.spanner.InformationSchema.ColumnRow;
import dev.spanline.common.spanner.InformationSchema.ConstraintRow;
import dev.spanline.common.spanner.InformationSchema.IndexColumnRow;
import dev.spanline.common.spanner.InformationSchema.ReferenceRow;
import dev.spanline.common.spanner.InformationSchema.TableRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Joins the rows of an information schema into tables and links. */
final class CatalogBuilder {
  private final InformationSchema schema;
  private final Map<String, Table> tables = new TreeMap<>();
  private final Map<String, ConstraintRow> constraintsById = new HashMap<>();
  private final List<Link> links = new ArrayList<>();

  CatalogBuilder(InformationSchema schema) {
    this.schema = schema;
  }

  Catalog build() {
    var columns = schema.columns().stream().collect(groupingBy(ColumnRow::table));
    var indexes = schema.indexColumns().stream().collect(groupingBy(IndexColumnRow::table));
    var constraints = schema.constraints().stream().collect(groupingBy(ConstraintRow::table));
    for (String name : schema.tableNames()) {
      addTable(
          name,
          columns.getOrDefault(name, List.of()),
          indexes.getOrDefault(name, List.of()),
          constraints.getOrDefault(name, List.of()));
    }
    schema.constraints().forEach(row -> constraintsById.put(row.id(), row));
    schema.tables().stream().sorted(comparing(TableRow::table)).forEach(this::addInterleaving);
    schema.references().stream()
        .sorted(comparingLong(ReferenceRow::ordinal))
        .collect(groupingBy(ReferenceRow::id))
        .values()
        .forEach(this::addForeignKey);
    return new Catalog(schema.dialect(), List.copyOf(tables.values()), links);
  }

  private void addTable(
      String name,
      List<ColumnRow> columnRows,
      List<IndexColumnRow> indexRows,
      List<ConstraintRow> constraintRows) {
    List<Column> columns = new ArrayList<>();
    for (ColumnRow row : columnRows.stream().sorted(comparingLong(ColumnRow::ordinal)).toList()) {
      Column plain = Column.of(row.name(), columns.size(), row.type());
      columns.add(plain.with(row.nullable(), row.generated(), row.backfilling()));
    }
    List<IndexColumnRow> key =
        indexRows.stream()
            .filter(IndexColumnRow::primary)
            .sorted(comparingLong(IndexColumnRow::ordinal))
            .toList();
    List<IndexColumnRow> secondary = indexRows.stream().filter(row -> !row.primary()).toList();
    List<String> indexes = secondary.stream().map(IndexColumnRow::index).distinct().toList();
    Stream<String> constraints = constraintRows.stream().map(ConstraintRow::name);
    tables.put(
        name,
        new Table(
            name,
            columns,
            key.stream().map(IndexColumnRow::column).toList(),
            key.stream()
                .filter(IndexColumnRow::descending)
                .map(IndexColumnRow::column)
                .collect(toSet()),
            // An update can delete an index's old entry as well as write the new one.
            secondary.size() + indexes.size(),
            Stream.concat(indexes.stream(), constraints).sorted().toList(),
            uniqueIndexes(columns, secondary)));
  }

  /**
   * Leaves out an index that stores columns, since its WHERE clause may name them, and one on an
   * enum or a proto, which a query cannot compare with the plain values that the sink has.
   */
  private static List<UniqueIndex> uniqueIndexes(List<Column> columns, List<IndexColumnRow> rows) {
    NameLookup<Column> byName = new NameLookup<>(columns, Column::name);
    List<UniqueIndex> indexes = new ArrayList<>();
    rows.stream()
        .filter(IndexColumnRow::unique)
        .collect(groupingBy(IndexColumnRow::index))
        .forEach(
            (name, parts) -> {
              List<Column> compared =
                  parts.stream()
                      .filter(part -> part.ordinal() > 0)
                      .map(part -> byName.find(part.column()))
                      .filter(Objects::nonNull)
                      .filter(one -> one.type() != SpannerType.ENUM)
                      .filter(one -> one.type() != SpannerType.PROTO)
                      .toList();
              if (compared.size() == parts.size()) {
                indexes.add(new UniqueIndex(name, compared));
              }
            });
    return indexes;
  }

  private void addInterleaving(TableRow row) {
    Table child = tables.get(row.table());
    if (child == null || row.parent().isEmpty()) {
      return;
    }
    Table parent =
        tables.getOrDefault(child.schema() + '.' + row.parent(), tables.get(row.parent()));
    if (parent != null && parent != child && parent.key().size() <= child.key().size()) {
      List<Column> prefix = child.key().subList(0, parent.key().size());
      links.add(new Link(child, prefix, parent, true, row.cascades()));
    }
  }

  /** A foreign key to anything but a primary key is left for Spanner alone to check. */
  private void addForeignKey(List<ReferenceRow> rows) {
    ReferenceRow first = rows.get(0);
    ConstraintRow own = constraintsById.get(first.id());
    ConstraintRow target = constraintsById.get(first.targetId());
    if (own == null || !own.enforced() || target == null || !target.primary()) {
      return;
    }
    Table child = tables.get(first.table());
    Table parent = tables.get(target.table());
    if (child == null || parent == null) {
      return;
    }
    List<Column> columns =
        rows.stream().map(row -> child.column(row.column())).filter(Objects::nonNull).toList();
    if (types(columns).equals(types(parent.key()))) {
      links.add(new Link(child, columns, parent, false, first.cascades()));
    }
  }

  private static List<SpannerType> types(List<Column> columns) {
    return columns.stream().map(Column::type).toList();
  }
}
