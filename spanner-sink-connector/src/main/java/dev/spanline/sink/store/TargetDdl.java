package dev.spanline.sink.store;

import com.google.cloud.spanner.Dialect;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.SqlDialect;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.evolve.SchemaChange;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Runs schema changes on the target and on its shadow tables. */
final class TargetDdl {
  private final Database target;
  private final Database shadows;
  private final ShadowSettings shadowSettings;
  private final ShadowTables shadowTables;

  TargetDdl(
      Database target, Database shadows, ShadowSettings shadowSettings, ShadowTables shadowTables) {
    this.target = target;
    this.shadows = shadows;
    this.shadowSettings = shadowSettings;
    this.shadowTables = shadowTables;
  }

  /** A new table's shadow comes first, so that no write has to wait for it. */
  void change(List<SchemaChange> changes) {
    List<String> shadowsAlone =
        changes.stream()
            .filter(SchemaChange::forShadows)
            .flatMap(change -> change.statements().stream())
            .distinct()
            .toList();
    if (!shadowsAlone.isEmpty()) {
      shadowTables.update(shadowsAlone);
    }
    changeTarget(changes.stream().filter(change -> !change.forShadows()).toList());
  }

  private void changeTarget(List<SchemaChange> changes) {
    Set<String> forShadows = new LinkedHashSet<>();
    Set<String> forTarget = shadowSettings.database() == null ? forShadows : new LinkedHashSet<>();
    Dialect dialect = target.client().getDialect();
    String role = target.settings().databaseRole();
    ShadowDdl ddl = new ShadowDdl(new Catalog(dialect, List.of(), List.of()), Set.of(), role);
    for (SchemaChange change : changes) {
      Table table = change.created();
      if (table != null && shadowSettings.create()) {
        forShadows.addAll(
            ddl.needed(
                shadowSettings.nameFor(table.name()),
                table,
                ShadowLayout.of(change.kind(), table)));
      }
      forTarget.addAll(change.statements());
      if (table != null) {
        forTarget.addAll(SqlDialect.of(dialect).grantWrites(table.name(), role));
      }
    }
    if (shadowSettings.database() != null) {
      shadows.updateSchema(List.copyOf(forShadows));
    }
    target.updateSchema(List.copyOf(forTarget));
  }
}
