package dev.spanline.sink.store;

import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Link;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.kind.SourceKind;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** The tables that cascades join. Their positions are compared, so they share a kind of source. */
record CascadeGroup(Set<Table> tables, SourceKind firstEvent) {
  static CascadeGroup of(Catalog target, Table table, SourceKind firstEvent) {
    Set<Table> tables = new LinkedHashSet<>();
    gather(target, table, tables);
    return new CascadeGroup(tables, firstEvent);
  }

  /** The kind that the existing shadow tables were created for, or else that of the first event. */
  SourceKind kind(Function<Table, @Nullable Table> shadowOf) {
    Map<SourceKind, Table> found = new LinkedHashMap<>();
    for (Table table : tables) {
      Table shadow = shadowOf.apply(table);
      if (shadow != null) {
        found.put(kindOf(table, shadow), shadow);
      }
    }
    if (found.size() > 1) {
      throw new ConnectException(
          ("Shadow tables %s were created for different kinds of source, yet ON DELETE CASCADE joins"
                  + " their tables. Feed those tables from one source.")
              .formatted(found.values()));
    }
    return found.keySet().stream().findFirst().orElse(firstEvent);
  }

  private static SourceKind kindOf(Table table, Table shadow) {
    return Arrays.stream(SourceKind.values())
        .filter(kind -> ShadowLayout.of(kind, table).describes(shadow))
        .findFirst()
        .orElseThrow(
            () ->
                new ConnectException(
                    ("Table %s has the name of a shadow table but not its columns. Rename it, or"
                            + " choose another shadow.table.prefix.")
                        .formatted(shadow)));
  }

  private static void gather(Catalog target, Table table, Set<Table> tables) {
    if (!tables.add(table)) {
      return;
    }
    for (List<Link> links : List.of(target.parentsOf(table), target.childrenOf(table))) {
      for (Link link : links) {
        if (link.cascades()) {
          gather(target, link.child() == table ? link.parent() : link.child(), tables);
        }
      }
    }
  }
}
