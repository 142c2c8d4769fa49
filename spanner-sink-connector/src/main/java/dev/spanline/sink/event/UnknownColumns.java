package dev.spanline.sink.event;

import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.catalog.LiveCatalog;
import dev.spanline.sink.evolve.Evolution;
import dev.spanline.sink.evolve.SchemaChange;
import dev.spanline.sink.mapping.MappingSettings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides about an event's columns that the target lacks. */
final class UnknownColumns {
  private static final Logger LOG = LoggerFactory.getLogger(UnknownColumns.class);
  private static final int MAX_REMEMBERED = 10_000;

  private final boolean ignore;
  private final boolean add;
  private final Routes routes;
  private final LiveCatalog catalog;
  private final Set<String> announced = new HashSet<>();

  UnknownColumns(boolean ignore, boolean add, Routes routes, LiveCatalog catalog) {
    this.add = add;
    this.routes = routes;
    this.ignore = ignore;
    this.catalog = catalog;
  }

  /**
   * Refuses an event with unknown columns, unless the user chose to add or ignore them.
   *
   * @return whether the catalog has changed, so that the event needs a new route
   */
  @SuppressWarnings("ReferenceEquality") // A catalog is replaced whenever the schema changes.
  boolean check(ChangeEvent event, Route route) {
    List<String> unknown = new ArrayList<>(0);
    for (Cell cell : event.row().cells()) {
      String missing = route.slot(cell.column()).missing();
      if (missing != null) {
        unknown.add(route.table() + "." + missing);
      }
    }
    if (unknown.isEmpty()) {
      return false;
    }
    if (add) {
      return add(event, route);
    }
    if (!ignore) {
      throw new BadRecordException(
          "The target has no column " + String.join(", ", unknown) + ".",
          "Add it, set %s=true, rename it in %s, list it in %s, or set %s to ignore."
              .formatted(
                  Evolution.ADD_COLUMNS,
                  MappingSettings.COLUMN_OVERRIDES,
                  MappingSettings.DROP_COLUMNS,
                  EventSettings.UNKNOWN_COLUMNS));
    }
    if (!announced.containsAll(unknown)) {
      if (catalog.current() != catalog.refreshed()) {
        return true;
      }
      unknown.forEach(this::announce);
    }
    return false;
  }

  /** A column whose type is not told holds NULL, which matters only if the column exists by now. */
  @SuppressWarnings("ReferenceEquality") // As above.
  private boolean add(ChangeEvent event, Route route) {
    List<String> columns =
        event.row().cells().stream()
            .map(Cell::column)
            .filter(column -> route.slot(column).missing() != null)
            .toList();
    SchemaChange change = routes.design(event, route.mapping()).add(route.table(), columns);
    if (change != null) {
      throw new SchemaChange.Needed(change);
    }
    return catalog.current() != catalog.refreshed();
  }

  private void announce(String column) {
    if (announced.size() >= MAX_REMEMBERED) {
      announced.clear();
    }
    if (announced.add(column)) {
      LOG.warn("Ignoring the values for column {}, which the target lacks.", column);
    }
  }
}
