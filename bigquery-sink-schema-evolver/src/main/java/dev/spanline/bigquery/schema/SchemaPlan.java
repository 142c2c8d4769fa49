package dev.spanline.bigquery.schema;

import com.google.api.services.bigquery.model.TableFieldSchema;
import java.util.List;
import java.util.Map;

/**
 * How a table takes some fields.
 *
 * @param fields the table's whole schema once the changes are made
 * @param placed the fields, each under the name of the column that takes it
 * @param renumbered the fields that share a placed field's column, each with that field's number
 */
public record SchemaPlan(
    List<TableFieldSchema> fields,
    List<RowField> placed,
    List<Change> changes,
    Map<Integer, Integer> renumbered) {
  /**
   * A column to add, or else one to make NULLABLE.
   *
   * @param parent the path of the enclosing RECORD, ending in a dot; empty at the top level
   */
  public record Change(String parent, TableFieldSchema field, boolean added) {
    @Override
    public String toString() {
      return added
          ? "add " + parent + field.getName() + " " + Ddl.type(field)
          : "make " + parent + field.getName() + " NULLABLE";
    }
  }
}
