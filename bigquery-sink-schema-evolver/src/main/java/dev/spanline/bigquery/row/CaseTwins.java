package dev.spanline.bigquery.row;

import dev.spanline.bigquery.schema.ColumnNames;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Finds the fields of one object whose names BigQuery cannot tell apart. Not thread-safe. */
final class CaseTwins {
  private static final int MAX_CACHED_NAMES = 50_000;

  /** Where a column's name was last met, and how it was spelled there. */
  private static final class Sighting {
    long object;
    String name = "";
  }

  private final Map<String, Sighting> byName = new HashMap<>();
  private final Map<String, Sighting> byColumn = new HashMap<>();
  private long object;

  Set<String> among(Set<?> names) {
    if (byName.size() > MAX_CACHED_NAMES) {
      byName.clear();
      byColumn.clear();
    }
    object++;
    Set<String> twins = Set.of();
    for (Object key : names) {
      String name = String.valueOf(key);
      Sighting last = sighting(name);
      if (last.object == object) {
        twins = twins.isEmpty() ? new HashSet<>() : twins;
        twins.add(name);
        twins.add(last.name);
      }
      last.object = object;
      last.name = name;
    }
    return twins;
  }

  private Sighting sighting(String name) {
    Sighting known = byName.get(name);
    if (known == null) {
      String column = ColumnNames.folded(ColumnNames.legal(name));
      known = byColumn.computeIfAbsent(column, unused -> new Sighting());
      byName.put(name, known);
    }
    return known;
  }
}
