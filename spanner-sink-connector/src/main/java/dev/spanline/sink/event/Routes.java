package dev.spanline.sink.event;

import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.catalog.LiveCatalog;
import dev.spanline.sink.mapping.MappingSettings;
import dev.spanline.sink.mapping.NameMapping;
import dev.spanline.sink.mapping.SourceTable;
import dev.spanline.sink.mapping.TableMapping;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds each source table's target, and remembers it until the target's schema changes. */
final class Routes {
  private static final Logger LOG = LoggerFactory.getLogger(Routes.class);
  private static final int MAX_ROUTES = 20_000;

  private final NameMapping mapping;
  private final LiveCatalog catalog;
  private final Map<RouteKey, Optional<Route>> routes = new HashMap<>();
  private @Nullable Catalog routedBy;

  private record RouteKey(SourceTable table, boolean mapped) {}

  Routes(NameMapping mapping, LiveCatalog catalog) {
    this.mapping = mapping;
    this.catalog = catalog;
  }

  /** Empty if a mapping drops the event's table. */
  Optional<Route> of(ChangeEvent event) {
    forgetIfOutdated();
    RouteKey key = new RouteKey(event.table(), event.mapped());
    Optional<Route> route = routes.get(key);
    if (route == null) {
      route = find(key);
      forgetIfOutdated();
      routes.put(key, route);
    }
    return route;
  }

  @SuppressWarnings("ReferenceEquality") // A catalog is replaced whenever the schema changes.
  private void forgetIfOutdated() {
    if (routedBy != catalog.current() || routes.size() >= MAX_ROUTES) {
      routes.clear();
      routedBy = catalog.current();
    }
  }

  private Optional<Route> find(RouteKey key) {
    SourceTable source = key.table();
    Optional<TableMapping> names =
        key.mapped() ? Optional.of(TableMapping.unchanged(source.name())) : mapping.of(source);
    if (names.isEmpty()) {
      LOG.info("Leaving out the events of table {}, which the mapping drops.", source);
    }
    return names.map(
        found -> new Route(target(source, found.name()), found, mapping.declaredTypes(source)));
  }

  /** The table in a schema named like the source's, or else in the default schema. */
  private Table target(SourceTable source, String name) {
    String qualified = new SourceTable(source.schema(), name).toString();
    Table table = catalog.current().table(qualified);
    if (table != null) {
      return table;
    }
    // The qualified table may be new, and its rows must not go to a namesake meanwhile.
    table = catalog.current().table(name);
    if (table != null && !catalog.exists(qualified)) {
      return table;
    }
    Catalog fresh = catalog.refreshed();
    table = fresh.table(qualified);
    table = table != null ? table : fresh.table(name);
    if (table == null) {
      throw new BadRecordException(
          "The target has no table %s for the source's %s.".formatted(name, source),
          "Create it, give it another name in %s, or list it in %s."
              .formatted(MappingSettings.TABLE_OVERRIDES, MappingSettings.DROP_TABLES));
    }
    return table;
  }
}
