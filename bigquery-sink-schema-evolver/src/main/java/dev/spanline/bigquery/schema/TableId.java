package dev.spanline.bigquery.schema;

import com.google.api.services.bigquery.model.TableReference;

/** The full name of a table. */
public record TableId(String project, String dataset, String table) {
  /** As the Storage Write API names it. */
  public String path() {
    return "projects/" + project + "/datasets/" + dataset + "/tables/" + table;
  }

  public String defaultStream() {
    return path() + "/streams/_default";
  }

  /** As the REST API names it. */
  public TableReference reference() {
    return new TableReference().setProjectId(project).setDatasetId(dataset).setTableId(table);
  }

  /** As a quoted identifier. */
  public String sql() {
    return Ddl.quoted(toString());
  }

  @Override
  public String toString() {
    return project + "." + dataset + "." + table;
  }
}
