package dev.spanline.bigquery.write;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import dev.spanline.bigquery.row.Destination;
import dev.spanline.bigquery.schema.Binding;
import dev.spanline.bigquery.schema.FieldCatalog;
import dev.spanline.bigquery.schema.RowField;
import dev.spanline.bigquery.schema.SchemaPlan;
import dev.spanline.bigquery.schema.SchemaPlanner;
import dev.spanline.bigquery.schema.Shape;
import dev.spanline.bigquery.schema.TableSpec;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a lane last learned about its table, and how far it still believes it. */
final class CachedTable {
  /** Someone may change the table at any time, but a look for every bad row would be slow. */
  private static final long TRUST_NANOS = Duration.ofSeconds(30).toNanos();

  private final Destination destination;
  private @Nullable Binding binding;
  private boolean stale = true;
  private boolean rowErrorsTrusted;
  private long trustedSince;

  CachedTable(Destination destination) {
    this.destination = destination;
  }

  /** Whether rows of this shape can be sent without another look at the table. */
  boolean takes(Shape shape) {
    return !stale && binding().shape().covers(shape);
  }

  /** Only once the table has taken a shape. */
  Binding binding() {
    return Objects.requireNonNull(binding);
  }

  TableKeeper.Need needFor(Backlog backlog) {
    // After a failure the descriptor starts afresh, without the columns that no row needs now.
    Shape shape = stale ? backlog.nextShape() : binding().shape().or(backlog.nextShape());
    FieldCatalog catalog = destination.catalog();
    return new TableKeeper.Need(
        destination.spec(),
        shape,
        catalog.columns(shape),
        catalog.columns(shape.or(backlog.wholeShape())));
  }

  /**
   * Binds the fields of all waiting rows without a call, if the table as last read has a column for
   * each. Returns whether it has. No append may be in flight.
   */
  boolean widen(Backlog backlog) {
    if (stale) {
      return false;
    }
    Shape shape = binding().shape().or(backlog.wholeShape());
    Table table = binding().table();
    List<TableFieldSchema> fields = Binding.fields(table);
    List<RowField> columns = Binding.withWriteTime(destination.catalog().columns(shape), fields);
    SchemaPlan plan =
        SchemaPlanner.plan(columns, fields, TableSpec.isAdopted(table), name -> false);
    if (!plan.changes().isEmpty() || destination.spec().objection(table, plan).isPresent()) {
      return false;
    }
    binding = Binding.of(destination.spec(), table, shape, plan);
    return true;
  }

  /** Returns whether the table has been dropped and made again since the last look. */
  boolean learn(Binding fresh) {
    boolean replaced = binding != null && binding.tableCreated() != fresh.tableCreated();
    binding = fresh;
    stale = false;
    rowErrorsTrusted = false;
    return replaced;
  }

  void invalidate() {
    stale = true;
  }

  /** Whether appends are known to demand no more of a row than the table does. */
  boolean areRowErrorsTrusted() {
    return rowErrorsTrusted && System.nanoTime() - trustedSince < TRUST_NANOS;
  }

  void trustRowErrors() {
    rowErrorsTrusted = true;
    trustedSince = System.nanoTime();
  }
}
