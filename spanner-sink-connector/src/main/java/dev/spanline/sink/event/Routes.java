package dev.spanline.sink.event;

import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.SqlDialect;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.catalog.LiveCatalog;
import dev.spanline.sink.evolve.Evolution;
import dev.spanline.sink.evolve.SchemaChange;
import dev.spanline.sink.evolve.TableDesign;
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
  private final Map<String, SourceTable> fedBy = new HashMap<>();
  private final Evolution evolution;
  private @Nullable Catalog routedBy;

  private record RouteKey(SourceTable table, boolean mapped) {}

  Routes(NameMapping mapping, LiveCatalog catalog, Evolution evolution) {
    this.evolution = evolution;
    this.mapping = mapping;
    this.catalog = catalog;
  }

  /** Empty if a mapping drops the event's table. */
  Optional<Route> of(ChangeEvent event) {
    forgetIfOutdated();
    RouteKey key = new RouteKey(event.table(), event.mapped());
    Optional<Route> route = routes.get(key);
    if (route == null) {
      route = find(event);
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

  /** The design of the tables and columns that the event needs. */
  TableDesign design(ChangeEvent event, TableMapping names) {
    return new TableDesign(
        evolution,
        event.table(),
        event.row().position().kind(),
        event.definition().get(),
        names,
        mapping.declaredTypes(event.table()),
        SqlDialect.of(catalog.current().dialect()));
  }

  private Optional<Route> find(ChangeEvent event) {
    SourceTable source = event.table();
    Optional<TableMapping> names =
        event.mapped() ? Optional.of(TableMapping.unchanged(source.name())) : mapping.of(source);
    if (names.isEmpty()) {
      LOG.info("Leaving out the events of table {}, which the mapping drops.", source);
    }
    return names.map(
        found -> new Route(target(event, found), found, mapping.declaredTypes(source), evolution));
  }

  /** The table in a schema named like the source's, or else in the default schema. */
  private Table target(ChangeEvent event, TableMapping names) {
    SourceTable source = event.table();
    String name = evolution.legalTable(names.name());
    String qualified = new SourceTable(source.schema(), name).toString();
    Table table = catalog.current().table(qualified);
    if (table == null) {
      table = catalog.current().table(name);
      if (table == null && evolution.createsTables()) {
        String created = !name.contains(".") && hasSchema(source.schema()) ? qualified : name;
        int dot = created.indexOf('.');
        throw new SchemaChange.Needed(
            design(event, names).create(created, dot > 0 && !hasSchema(created.substring(0, dot))));
      }
      // The qualified table may be new, and its rows must not go to a namesake meanwhile.
      if (table == null || catalog.exists(qualified)) {
        Catalog fresh = catalog.refreshed();
        table = fresh.table(qualified);
        table = table != null ? table : fresh.table(name);
      }
    }
    if (table == null) {
      throw new BadRecordException(
          "The target has no table %s for the source's %s.".formatted(name, source),
          "Create it, set %s=true, give it another name in %s, or list it in %s."
              .formatted(
                  Evolution.CREATE_TABLES,
                  MappingSettings.TABLE_OVERRIDES,
                  MappingSettings.DROP_TABLES));
    }
    refuseNamesake(source, names, table);
    return table;
  }

  private boolean hasSchema(String schema) {
    return !schema.isEmpty()
        && catalog.current().tables().stream()
            .anyMatch(table -> table.schema().equalsIgnoreCase(schema));
  }

  /** Where no person chose the tables, two that merely share a name must not mix their rows. */
  private void refuseNamesake(SourceTable source, TableMapping names, Table table) {
    if (evolution.createsTables()
        && names.shardColumn() == null
        && names.name().equals(source.name())
        && fedBy.size() < MAX_ROUTES) {
      SourceTable other = fedBy.computeIfAbsent(table.name(), unused -> source);
      if (!other.equals(source)) {
        throw new BadRecordException(
            "Both %s and %s would go to table %s.".formatted(other, source, table),
            "Give one of them another name in " + MappingSettings.TABLE_OVERRIDES + ".");
      }
    }
  }
}
