package dev.spanline.bigquery.schema;

import com.google.api.services.bigquery.model.Clustering;
import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableConstraints;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableSchema;
import com.google.api.services.bigquery.model.TimePartitioning;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table is for, and how it is laid out if the sink has to create it.
 *
 * @param source says in words what feeds the table; empty if several sources may
 * @param currentState whether rows are upserted and deleted by key, not appended
 * @param partitionType DAY, HOUR, MONTH, YEAR or NONE
 * @param partitionBy the first of these that can partition a table does; else ingestion time
 * @param clusterBy the first four of these that can cluster a table do
 * @param expirationDays of its partitions, or 0
 */
public record TableSpec(
    TableId id,
    String source,
    boolean currentState,
    List<String> keyColumns,
    String partitionType,
    List<String> partitionBy,
    List<String> clusterBy,
    int expirationDays,
    UnknownFields unknownFields,
    @Nullable Views views) {
  /**
   * A changelog's consistent view and table function.
   *
   * @param stem what their names start with
   * @param source the topic prefix of the source whose watermark they stop at
   */
  public record Views(String stem, String source) {}

  /** The label that holds a checksum of what feeds a table. */
  public static final String SOURCE_LABEL = "spanline-source";

  private static final String FORMAT_LABEL = "spanline-format";
  private static final String FORMAT = "1";
  private static final int MAX_CLUSTER_COLUMNS = 4;

  public TableSpec(
      TableId id,
      String source,
      boolean currentState,
      List<String> keyColumns,
      String partitionType,
      List<String> partitionBy,
      List<String> clusterBy) {
    this(
        id,
        source,
        currentState,
        keyColumns,
        partitionType,
        partitionBy,
        clusterBy,
        0,
        UnknownFields.ADD,
        null);
  }

  public TableSpec withViews(Views wanted) {
    return new TableSpec(
        id,
        source,
        currentState,
        keyColumns,
        partitionType,
        partitionBy,
        clusterBy,
        expirationDays,
        unknownFields,
        wanted);
  }

  /** How these fields of the table, as read or as already planned, take the columns. */
  public SchemaPlan plan(
      List<RowField> columns,
      Table table,
      List<TableFieldSchema> fields,
      Predicate<String> withheld) {
    return SchemaPlanner.plan(
        Binding.withWriteTime(columns, fields), fields, isAdopted(table), withheld, unknownFields);
  }

  /** The labels of what the sink makes for this table. */
  public Map<String, String> labels() {
    Map<String, String> labels = new HashMap<>(Map.of(FORMAT_LABEL, FORMAT));
    if (!source.isEmpty()) {
      labels.put(SOURCE_LABEL, ColumnNames.checksum(source));
    }
    return labels;
  }

  public Table newTable(List<RowField> columns) {
    SchemaPlan plan = SchemaPlanner.plan(columns, List.of(), false, name -> false);
    Table table =
        new Table()
            .setTableReference(id.reference())
            .setSchema(new TableSchema().setFields(plan.fields()))
            .setLabels(labels());
    if (currentState) {
      table.setTableConstraints(
          new TableConstraints()
              .setPrimaryKey(
                  new TableConstraints.PrimaryKey().setColumns(List.of(MetadataColumns.KEY))));
    } else if (!partitionType.equals("NONE")) {
      table.setTimePartitioning(partitioning(plan));
    }
    List<String> clustering =
        named(clusterBy, plan)
            .filter(column -> column.type().canCluster())
            .map(RowField::name)
            .distinct()
            .limit(MAX_CLUSTER_COLUMNS)
            .toList();
    // A column that took the dataset's default collation could not cluster, and might merge keys.
    plan.fields().stream()
        .filter(
            field ->
                BigQueryType.STRING.isSpelled(field.getType())
                    && (clustering.contains(field.getName())
                        || field.getName().equals(MetadataColumns.KEY)))
        .forEach(field -> field.setCollation(""));
    return clustering.isEmpty()
        ? table
        : table.setClustering(new Clustering().setFields(clustering));
  }

  /** Whether someone other than the sink made the table. */
  public static boolean isAdopted(Table table) {
    return label(table, FORMAT_LABEL).isEmpty();
  }

  public static String label(Table table, String name) {
    return table.getLabels() == null ? "" : table.getLabels().getOrDefault(name, "");
  }

  /** Whether the table's primary key is the source's own columns, which must not be NULL. */
  boolean hasNaturalKey(Table table) {
    return currentState && !primaryKey(table).equals(Set.of(MetadataColumns.KEY));
  }

  /** Why an existing table can never take these fields, and the remedy. */
  public Optional<String> objection(Table table, SchemaPlan plan) {
    if (table.getType() != null && !table.getType().equals("TABLE")) {
      return Optional.of("It is a " + table.getType() + ". Change the table name template.");
    }
    if (!isAdopted(table) && !label(table, FORMAT_LABEL).equals(FORMAT)) {
      return Optional.of("A later release of the sink created it. Upgrade the connector.");
    }
    String fedBy = label(table, SOURCE_LABEL);
    if (!source.isEmpty() && !fedBy.isEmpty() && !fedBy.equals(ColumnNames.checksum(source))) {
      return Optional.of(
          ("It was created for another source than %s. Give the two different table names, or, if"
                  + " they belong together, set tables.shared=true or remove its label %s.")
              .formatted(source, SOURCE_LABEL));
    }
    if (hasNaturalKey(table) && !isKeyedLikeSource(table, plan)) {
      return Optional.of(
          ("Its primary key is %s, but current state needs the source's key columns %s with their"
                  + " types. Give it that key with ALTER TABLE and ADD PRIMARY KEY, or rename or drop it, and the sink will create its own.")
              .formatted(primaryKey(table), keyColumns));
    }
    return Optional.empty();
  }

  private boolean isKeyedLikeSource(Table table, SchemaPlan plan) {
    Set<String> key = primaryKey(table);
    Set<String> placed = folded(plan.placed().stream().map(RowField::name));
    // Rows that lack a part are refused one by one, but none can be written if it goes to a
    // sibling.
    return !key.isEmpty()
        && key.equals(folded(keyColumns.stream().map(ColumnNames::legal)))
        && key.stream()
            .allMatch(
                column ->
                    placed.contains(column)
                        || placed.stream().noneMatch(name -> name.startsWith(column + "__")));
  }

  private TimePartitioning partitioning(SchemaPlan plan) {
    TimePartitioning partitioning = new TimePartitioning().setType(partitionType);
    if (expirationDays > 0) {
      partitioning.setExpirationMs(Duration.ofDays(expirationDays).toMillis());
    }
    named(partitionBy, plan)
        .filter(column -> column.type().canPartition())
        .filter(column -> column.type() != BigQueryType.DATE || !partitionType.equals("HOUR"))
        .findFirst()
        .ifPresent(column -> partitioning.setField(column.name()));
    return partitioning;
  }

  private static Stream<RowField> named(List<String> names, SchemaPlan plan) {
    return names.stream().flatMap(name -> named(name, plan)).filter(column -> !column.repeated());
  }

  /** The column of exactly this name, or else one of this name in another case. */
  private static Stream<RowField> named(String name, SchemaPlan plan) {
    String legal = ColumnNames.legal(name);
    return Stream.concat(
            plan.placed().stream().filter(c -> c.name().equals(name) || c.name().equals(legal)),
            plan.placed().stream().filter(c -> c.name().equalsIgnoreCase(name)))
        .limit(1);
  }

  static Set<String> primaryKey(Table table) {
    TableConstraints constraints = table.getTableConstraints();
    return constraints == null || constraints.getPrimaryKey() == null
        ? Set.of()
        : folded(constraints.getPrimaryKey().getColumns().stream());
  }

  private static Set<String> folded(Stream<String> names) {
    return names.map(ColumnNames::folded).collect(Collectors.toSet());
  }
}
