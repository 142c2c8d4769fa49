package dev.spanline.bigquery.write;

import dev.spanline.bigquery.schema.Shape;
import java.util.List;

/**
 * The rows of one append.
 *
 * @param maybeWritten whether it was sent before and may have been applied, or may yet be
 */
record Batch(List<HeldRow> rows, boolean maybeWritten) {
  Shape shape() {
    return rows.stream().map(row -> row.encoded().shape()).reduce(Shape::or).orElseThrow();
  }
}
