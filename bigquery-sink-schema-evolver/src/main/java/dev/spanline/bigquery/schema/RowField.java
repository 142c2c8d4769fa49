package dev.spanline.bigquery.schema;

import java.util.List;

/**
 * A field of the rows that are to be written. Which table column takes it is decided later.
 *
 * @param number its protobuf field number
 * @param name a legal BigQuery name
 * @param alwaysSet whether every row has a value for it
 * @param parent the number of the field that holds it
 * @param anyCase whether it may share a column with fields whose names differ from its own only in
 *     case; no object has it beside one of those
 */
public record RowField(
    int number,
    String name,
    BigQueryType type,
    boolean repeated,
    boolean alwaysSet,
    List<RowField> children,
    int parent,
    boolean anyCase) {
  public RowField(
      int number,
      String name,
      BigQueryType type,
      boolean repeated,
      boolean alwaysSet,
      List<RowField> children) {
    this(number, name, type, repeated, alwaysSet, children, FieldCatalog.ROOT, false);
  }

  /** A top-level field that has one value in every row. */
  public static RowField required(int number, String name, BigQueryType type) {
    return new RowField(number, name, type, false, true, List.of());
  }
}
