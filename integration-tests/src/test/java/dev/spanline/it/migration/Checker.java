package dev.spanline.it.migration;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Compares a table with a copy, value for value. */
final class Checker {
  /** {@code column} is {@link #ROWS} for a row that is missing, extra or doubled. */
  record Difference(String table, String column, String detail) {}

  static final String ROWS = "rows";

  private Checker() {}

  static List<Map<String, Object>> read(Server server, String table, Map<String, SqlType> columns) {
    List<String> names = List.copyOf(columns.keySet());
    String selected =
        names.stream()
            .map(
                name ->
                    (server instanceof PostgresServer ? "(%s)" : "CONCAT(%s)")
                        .formatted(columns.get(name).read().formatted(name)))
            .collect(joining(", "));
    List<Map<String, Object>> rows = new ArrayList<>();
    for (List<String> cells : server.query("SELECT " + selected + " FROM " + table)) {
      Map<String, Object> row = new HashMap<>();
      for (String name : names) {
        String cell = cells.get(row.size());
        row.put(
            name,
            cell != null && columns.get(name).ddl().endsWith("[]")
                ? List.of(cell.replaceAll("[{}]", "").split(","))
                : cell);
      }
      rows.add(row);
    }
    return rows;
  }

  /** The source spells bytes in hex; the copy does if {@code hex}. */
  static List<Difference> compare(
      String table,
      Map<String, SqlType> columns,
      List<Map<String, Object>> source,
      List<Map<String, Object>> copy,
      boolean hex) {
    Map<String, List<Map<String, String>>> wanted = byId(columns, source, true);
    Map<String, List<Map<String, String>>> found = byId(columns, copy, hex);
    List<Difference> differences = new ArrayList<>();
    for (String id : Sets.union(wanted.keySet(), found.keySet())) {
      List<Map<String, String>> theirs = wanted.getOrDefault(id, List.of());
      List<Map<String, String>> ours = found.getOrDefault(id, List.of());
      if (theirs.size() != ours.size()) {
        differences.add(
            new Difference(
                table, ROWS, "id %s: %d, not %d".formatted(id, ours.size(), theirs.size())));
        continue;
      }
      for (int i = 0; i < ours.size(); i++) {
        Maps.difference(ours.get(i), theirs.get(i))
            .entriesDiffering()
            .forEach(
                (column, two) ->
                    differences.add(
                        new Difference(
                            table,
                            column,
                            "id %s: %.80s, not %.80s"
                                .formatted(id, two.leftValue(), two.rightValue()))));
      }
    }
    return differences;
  }

  private static Map<String, List<Map<String, String>>> byId(
      Map<String, SqlType> columns, List<Map<String, Object>> rows, boolean hex) {
    return rows.stream()
        .<Map<String, String>>map(
            row ->
                new TreeMap<>(
                    Maps.transformEntries(
                        columns, (name, type) -> type.family().spell(cell(row, name), hex))))
        .sorted(Comparator.comparing(Object::toString))
        .collect(groupingBy(row -> row.get("id")));
  }

  /** BigQuery keeps what a column cannot hold in its text sibling. */
  private static Object cell(Map<String, Object> row, String name) {
    Object own = row.get(name);
    // No array of the generator's is empty, and BigQuery shows a NULL array so.
    return own == null || List.of().equals(own) ? row.get(name + "__string") : own;
  }
}
