package dev.spanline.sink.event;

import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.convert.SourceType;
import dev.spanline.sink.evolve.Evolution;
import dev.spanline.sink.mapping.TableMapping;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The way from one source table to one version of its target, worked out once for each column. */
final class Route {
  private static final int MAX_COLUMNS = 4096;

  private final Table table;
  private final TableMapping mapping;
  private final Evolution evolution;
  private final Function<String, @Nullable SourceType> declaredTypes;
  private final Map<String, Slot> slots = new HashMap<>();

  /**
   * Where a source column goes.
   *
   * @param column null if the value is not written
   * @param missing the name that the target was expected to have, if it lacks it
   */
  record Slot(
      @Nullable Column column,
      boolean key,
      @Nullable String missing,
      @Nullable SourceType declared) {
    SourceType typeOf(Cell cell) {
      return declared != null && cell.type().isUnspecified() ? declared : cell.type();
    }
  }

  Route(
      Table table,
      TableMapping mapping,
      Function<String, @Nullable SourceType> declaredTypes,
      Evolution evolution) {
    this.evolution = evolution;
    this.table = table;
    this.mapping = mapping;
    this.declaredTypes = declaredTypes;
  }

  Table table() {
    return table;
  }

  TableMapping mapping() {
    return mapping;
  }

  Slot slot(String sourceColumn) {
    Slot slot = slots.get(sourceColumn);
    if (slot == null) {
      if (slots.size() >= MAX_COLUMNS) {
        slots.clear();
      }
      slot = find(sourceColumn);
      slots.put(sourceColumn, slot);
    }
    return slot;
  }

  private Slot find(String sourceColumn) {
    String name = mapping.column(sourceColumn);
    Column column = name == null ? null : table.column(name);
    if (column == null && name != null) {
      column = table.column(evolution.legal(name));
    }
    if (column == null) {
      return new Slot(null, false, name, null);
    }
    boolean key = table.key().contains(column);
    return new Slot(
        column.generated() && !key ? null : column, key, null, declaredTypes.apply(sourceColumn));
  }
}
