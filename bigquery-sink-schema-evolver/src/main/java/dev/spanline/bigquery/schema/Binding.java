package dev.spanline.bigquery.schema;

import static dev.spanline.bigquery.schema.BigQueryType.STRING;
import static dev.spanline.bigquery.schema.BigQueryType.TIMESTAMP;
import static dev.spanline.bigquery.schema.RowField.required;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema.Mode;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A table as it was last read, and the descriptor that sends rows of some shape to its columns.
 *
 * @param naturalKey whether the primary key is the source's own columns, which must not be NULL
 * @param stampsWriteTime whether the table has the Dataflow template's column for that
 * @param ignored the fields that a table which must not change goes without
 * @param justChanged whether appends may not see this schema yet
 */
public record Binding(
    Table table,
    Shape shape,
    DescriptorProto descriptor,
    Renumbering renumbering,
    boolean naturalKey,
    boolean stampsWriteTime,
    List<String> ignored,
    boolean justChanged) {

  /** The plan must need no change to the table. */
  public static Binding of(TableSpec spec, Table table, Shape shape, SchemaPlan plan) {
    List<RowField> columns = new ArrayList<>(plan.placed());
    if (spec.currentState()) {
      columns.add(required(FieldCatalog.CHANGE_TYPE, "_CHANGE_TYPE", STRING));
      columns.add(required(FieldCatalog.CHANGE_SEQUENCE_NUMBER, "_CHANGE_SEQUENCE_NUMBER", STRING));
    }
    boolean stamps =
        columns.stream().anyMatch(column -> column.number() == FieldCatalog.WRITE_TIME);
    return new Binding(
        table,
        shape,
        Descriptors.of(columns),
        new Renumbering(plan),
        spec.hasNaturalKey(table),
        stamps,
        plan.ignored(),
        false);
  }

  public Binding asJustChanged() {
    return new Binding(
        table, shape, descriptor, renumbering, naturalKey, stampsWriteTime, ignored, true);
  }

  public String location() {
    return Objects.requireNonNullElse(table.getLocation(), "US");
  }

  /** The columns, and the template's column for the time of writing if the table has it. */
  static List<RowField> withWriteTime(List<RowField> columns, List<TableFieldSchema> table) {
    List<RowField> all = new ArrayList<>(columns);
    if (table.stream().anyMatch(field -> field.getName().equals(MetadataColumns.WRITE_TIME))) {
      all.add(required(FieldCatalog.WRITE_TIME, MetadataColumns.WRITE_TIME, TIMESTAMP));
    }
    return all;
  }

  public static List<TableFieldSchema> fields(Table table) {
    return table.getSchema() == null ? List.of() : orNone(table.getSchema().getFields());
  }

  /** Tells the table from an earlier one of the same name. */
  public long tableCreated() {
    return Objects.requireNonNullElse(table.getCreationTime(), 0L);
  }

  /** Whether a later read of the table shows the same table, columns and key. */
  public boolean isCurrentFor(Table later) {
    return Objects.equals(table.getCreationTime(), later.getCreationTime())
        && fields(table).equals(fields(later))
        && Objects.equals(table.getTableConstraints(), later.getTableConstraints());
  }

  /** Whether appends, which see this schema, demand a value that the table does not. */
  public boolean isLaxerThan(com.google.cloud.bigquery.storage.v1.TableSchema seenByAppends) {
    return isLaxer(fields(table), seenByAppends.getFieldsList());
  }

  /** Whether the table has a column that appends, which see this schema, do not. */
  public boolean isWiderThan(com.google.cloud.bigquery.storage.v1.TableSchema seenByAppends) {
    return isWider(fields(table), seenByAppends.getFieldsList());
  }

  private static boolean isWider(
      List<TableFieldSchema> read,
      List<com.google.cloud.bigquery.storage.v1.TableFieldSchema> seen) {
    return read.stream()
        .anyMatch(
            ours ->
                seen.stream()
                    .noneMatch(
                        theirs ->
                            theirs.getName().equalsIgnoreCase(ours.getName())
                                && !isWider(orNone(ours.getFields()), theirs.getFieldsList())));
  }

  private static boolean isLaxer(
      List<TableFieldSchema> read,
      List<com.google.cloud.bigquery.storage.v1.TableFieldSchema> seen) {
    for (com.google.cloud.bigquery.storage.v1.TableFieldSchema theirs : seen) {
      TableFieldSchema ours =
          read.stream()
              .filter(field -> field.getName().equalsIgnoreCase(theirs.getName()))
              .findFirst()
              .orElseGet(TableFieldSchema::new);
      boolean relaxed =
          theirs.getMode() == Mode.REQUIRED
              && !SchemaPlanner.REQUIRED.equalsIgnoreCase(ours.getMode());
      if (relaxed || isLaxer(orNone(ours.getFields()), theirs.getFieldsList())) {
        return true;
      }
    }
    return false;
  }

  private static List<TableFieldSchema> orNone(@Nullable List<TableFieldSchema> fields) {
    return fields == null ? List.of() : fields;
  }
}
