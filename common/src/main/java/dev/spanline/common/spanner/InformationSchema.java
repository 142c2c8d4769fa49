package dev.spanline.common.spanner;

import com.google.cloud.spanner.DatabaseClient;
import com.google.cloud.spanner.Dialect;
import com.google.cloud.spanner.Options;
import com.google.cloud.spanner.Options.RpcPriority;
import com.google.cloud.spanner.ReadContext;
import com.google.cloud.spanner.ReadOnlyTransaction;
import com.google.cloud.spanner.ResultSet;
import com.google.cloud.spanner.Statement;
import com.google.cloud.spanner.StructReader;
import com.google.cloud.spanner.TimestampBound;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** The rows of a database's information schema at one timestamp. Equal while it has not changed. */
public record InformationSchema(
    Dialect dialect,
    Set<TableRow> tables,
    Set<ColumnRow> columns,
    Set<IndexColumnRow> indexColumns,
    Set<ConstraintRow> constraints,
    Set<ReferenceRow> references) {

  /** {@code parent} is empty unless each row needs a parent row. */
  public record TableRow(String table, String parent, boolean cascades) {}

  public record ColumnRow(
      String table, String name, long ordinal, String type, boolean nullable, boolean generated) {}

  /** {@code ordinal} is 0 for a column that the index only stores. */
  public record IndexColumnRow(
      String table,
      String index,
      boolean primary,
      boolean unique,
      String column,
      long ordinal,
      boolean down) {}

  /** {@code id} includes the constraint's schema. */
  public record ConstraintRow(
      String table, String id, String name, boolean primary, boolean enforced) {}

  /** One column of a foreign key; {@code ordinal} is its place in the key that it refers to. */
  public record ReferenceRow(
      String table, String id, String column, long ordinal, String targetId, boolean cascades) {}

  private static final String USER_SCHEMAS =
      " table_schema NOT IN ('INFORMATION_SCHEMA', 'SPANNER_SYS', 'information_schema',"
          + " 'spanner_sys', 'pg_catalog')";
  private static final String TABLES =
      "SELECT table_schema, table_name, parent_table_name, on_delete_action"
          + " FROM information_schema.tables WHERE table_type = 'BASE TABLE' AND";
  private static final String COLUMNS =
      "SELECT table_schema, table_name, column_name, ordinal_position, spanner_type, is_nullable,"
          + " is_generated FROM information_schema.columns WHERE";
  private static final String INDEX_COLUMNS =
      "SELECT table_schema, table_name, index_name, index_type, column_name, ordinal_position,"
          + " column_ordering FROM information_schema.index_columns WHERE";
  private static final String UNIQUE_INDEXES =
      "SELECT table_schema, index_name FROM information_schema.indexes"
          + " WHERE index_type = 'INDEX' AND is_unique = %s AND";
  private static final String CONSTRAINTS =
      "SELECT table_schema, table_name, constraint_schema, constraint_name, constraint_type,"
          + " enforced FROM information_schema.table_constraints WHERE";
  private static final String REFERENCES =
      """
      SELECT k.table_schema, k.table_name, k.constraint_schema, k.constraint_name, k.column_name,
        k.position_in_unique_constraint, r.unique_constraint_schema, r.unique_constraint_name,
        r.delete_rule
      FROM information_schema.referential_constraints AS r
      JOIN information_schema.key_column_usage AS k
        ON k.constraint_schema = r.constraint_schema AND k.constraint_name = r.constraint_name
      WHERE\
      """;
  private static final String COLUMNS_AND_KEYS =
      """
      SELECT c.table_schema, c.table_name, c.column_name, c.ordinal_position, c.spanner_type,
        c.is_nullable, c.is_generated, k.ordinal_position, k.column_ordering
      FROM information_schema.columns AS c
      LEFT JOIN information_schema.index_columns AS k
        ON k.table_schema = c.table_schema AND k.table_name = c.table_name
        AND k.column_name = c.column_name AND k.index_type = 'PRIMARY_KEY'
      WHERE LOWER(c.table_name)\
      """;

  public static InformationSchema read(DatabaseClient client, RpcPriority priority) {
    Dialect dialect = client.getDialect();
    Rows rows = new Rows(dialect);
    ReadOnlyTransaction first = client.singleUseReadOnlyTransaction();
    Set<TableRow> tables = query(first, priority, TABLES, rows::table);
    TimestampBound then = TimestampBound.ofReadTimestamp(first.getReadTimestamp());
    String uniqueIndexes =
        UNIQUE_INDEXES.formatted(dialect == Dialect.POSTGRESQL ? "'YES'" : "TRUE");
    Set<String> unique =
        query(client.singleUse(then), priority, uniqueIndexes, row -> rows.name(row, 0, 1));
    return new InformationSchema(
        dialect,
        tables,
        query(client.singleUse(then), priority, COLUMNS, rows::column),
        query(
            client.singleUse(then), priority, INDEX_COLUMNS, row -> rows.indexColumn(row, unique)),
        query(client.singleUse(then), priority, CONSTRAINTS, rows::constraint),
        query(client.singleUse(then), priority, REFERENCES, rows::reference));
  }

  /**
   * Only columns and primary keys, in one query whose answer does not grow with the database. It
   * has the tables of these names in any schema and any case.
   */
  public static InformationSchema readTables(
      DatabaseClient client, RpcPriority priority, Collection<String> names) {
    Dialect dialect = client.getDialect();
    Rows rows = new Rows(dialect);
    List<String> bare =
        names.stream()
            .map(name -> name.substring(name.indexOf('.') + 1).toLowerCase(Locale.ROOT))
            .toList();
    Statement statement =
        Statement.newBuilder(
                COLUMNS_AND_KEYS
                    + (dialect == Dialect.POSTGRESQL ? " = ANY($1)" : " IN UNNEST(@p1)"))
            .bind("p1")
            .toStringArray(bare)
            .build();
    Set<TableRow> tables = new HashSet<>();
    Set<ColumnRow> columns = new HashSet<>();
    Set<IndexColumnRow> keys = new HashSet<>();
    try (ResultSet result =
        client.singleUse().executeQuery(statement, Options.priority(priority))) {
      while (result.next()) {
        ColumnRow column = rows.column(result);
        tables.add(new TableRow(column.table(), "", false));
        columns.add(column);
        rows.placeInKey(column, result).ifPresent(keys::add);
      }
    }
    return new InformationSchema(dialect, tables, columns, keys, Set.of(), Set.of());
  }

  /** The tables outside the default schema, which in most databases are none. */
  public static Set<String> readQualifiedNames(DatabaseClient client, RpcPriority priority) {
    Rows rows = new Rows(client.getDialect());
    String named = " table_schema <> '" + rows.dialect().getDefaultSchema() + "' AND";
    return query(client.singleUse(), priority, TABLES + named, row -> rows.table(row).table());
  }

  public Catalog toCatalog() {
    return new CatalogBuilder(this).build();
  }

  /** The same without the tables whose names match. */
  public InformationSchema without(Predicate<String> hidden) {
    return new InformationSchema(
        dialect,
        keep(tables, row -> !hidden.test(row.table())),
        keep(columns, row -> !hidden.test(row.table())),
        keep(indexColumns, row -> !hidden.test(row.table())),
        keep(constraints, row -> !hidden.test(row.table())),
        keep(references, row -> !hidden.test(row.table())));
  }

  public List<String> tableNames() {
    return tables.stream().map(TableRow::table).toList();
  }

  private static <T> Set<T> keep(Set<T> rows, Predicate<T> wanted) {
    Set<T> kept = new HashSet<>(rows);
    kept.removeIf(wanted.negate());
    return kept;
  }

  private static <T> Set<T> query(
      ReadContext context, RpcPriority priority, String sql, Function<StructReader, T> row) {
    Set<T> rows = new HashSet<>();
    try (ResultSet result =
        context.executeQuery(Statement.of(sql + USER_SCHEMAS), Options.priority(priority))) {
      while (result.next()) {
        rows.add(row.apply(result));
      }
    }
    return rows;
  }

  private record Rows(Dialect dialect) {
    TableRow table(StructReader row) {
      // INTERLEAVE IN without PARENT only places rows; it has no delete action.
      String action = text(row, 3);
      return new TableRow(
          name(row, 0, 1), action.isEmpty() ? "" : text(row, 2), is(row, 3, "CASCADE"));
    }

    ColumnRow column(StructReader row) {
      return new ColumnRow(
          name(row, 0, 1),
          text(row, 2),
          number(row, 3),
          text(row, 4),
          is(row, 5, "YES"),
          is(row, 6, "ALWAYS"));
    }

    IndexColumnRow indexColumn(StructReader row, Set<String> uniqueIndexes) {
      return new IndexColumnRow(
          name(row, 0, 1),
          text(row, 2),
          is(row, 3, "PRIMARY_KEY"),
          uniqueIndexes.contains(name(row, 0, 2)),
          text(row, 4),
          number(row, 5),
          is(row, 6, "DESC"));
    }

    Optional<IndexColumnRow> placeInKey(ColumnRow column, StructReader row) {
      return row.isNull(7)
          ? Optional.empty()
          : Optional.of(
              new IndexColumnRow(
                  column.table(),
                  "PRIMARY_KEY",
                  true,
                  false,
                  column.name(),
                  number(row, 7),
                  is(row, 8, "DESC")));
    }

    ConstraintRow constraint(StructReader row) {
      return new ConstraintRow(
          name(row, 0, 1), name(row, 2, 3), text(row, 3), is(row, 4, "PRIMARY"), !is(row, 5, "NO"));
    }

    ReferenceRow reference(StructReader row) {
      return new ReferenceRow(
          name(row, 0, 1),
          name(row, 2, 3),
          text(row, 4),
          number(row, 5),
          name(row, 6, 7),
          is(row, 8, "CASCADE"));
    }

    private String name(StructReader row, int schemaColumn, int nameColumn) {
      String schema = text(row, schemaColumn);
      return schema.isEmpty() || schema.equals(dialect.getDefaultSchema())
          ? text(row, nameColumn)
          : schema + '.' + text(row, nameColumn);
    }

    private static boolean is(StructReader row, int column, String start) {
      return text(row, column).startsWith(start);
    }

    private static String text(StructReader row, int column) {
      return row.isNull(column) ? "" : row.getString(column);
    }

    private static long number(StructReader row, int column) {
      return row.isNull(column) ? 0 : row.getLong(column);
    }
  }
}
