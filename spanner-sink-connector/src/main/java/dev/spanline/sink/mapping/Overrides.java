package dev.spanline.sink.mapping;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;

/**
 * New names for tables and columns, from a file or from strings, in the template's syntax.
 *
 * @param inFile whether they come from the overrides file
 * @param columns by source table, then by source column
 */
record Overrides(
    Map<String, String> tables, Map<String, Map<String, String>> columns, boolean inFile) {
  private static final String TABLES = "renamedTables";
  private static final String COLUMNS = "renamedColumns";
  private static final Pattern PAIR =
      Pattern.compile("\\G\\s*\\{([^{},]+),([^{},]+)}\\s*(?:,|\\z)");

  static Overrides read(String path) {
    MappingFile file = MappingFile.read(path);
    if (!file.root().has(TABLES) && !file.root().has(COLUMNS)) {
      throw file.invalid("there is neither " + TABLES + " nor " + COLUMNS);
    }
    Map<String, Map<String, String>> columns = new HashMap<>();
    for (Map.Entry<String, JsonNode> table :
        file.object(file.root().path(COLUMNS), COLUMNS).properties()) {
      columns.put(table.getKey(), file.texts(table.getValue(), COLUMNS + "." + table.getKey()));
    }
    return new Overrides(file.texts(file.root().path(TABLES), TABLES), columns, true);
  }

  static Map<String, String> parseTables(String text) {
    return pairs(text, "[{Old, New}, {Old2, New2}]");
  }

  static Map<String, Map<String, String>> parseColumns(String text) {
    Map<String, Map<String, String>> columns = new HashMap<>();
    pairs(text, "[{Table.old, Table.new}, {Table.old2, Table.new2}]")
        .forEach(
            (from, to) -> {
              ColumnReference source = ColumnReference.parse(from);
              ColumnReference target = ColumnReference.parse(to);
              if (!source.table().equalsIgnoreCase(target.table())) {
                throw new ConfigException(
                    "{%s, %s} names two tables. Use the source table's name on both sides."
                        .formatted(from, to));
              }
              columns
                  .computeIfAbsent(source.table(), table -> new HashMap<>())
                  .put(source.column(), target.column());
            });
    return columns;
  }

  /** Overrides name tables and columns as the session file, if there is one, leaves them. */
  TableMapping applyTo(TableMapping mapping, String schema) {
    SourceTable table = new SourceTable(schema, mapping.name());
    String name = table.findIn(tables);
    Map<String, String> overridden = ColumnReference.byColumn(columns, table);
    Map<String, String> renamed = new HashMap<>(mapping.renamed());
    renamed.replaceAll(
        (source, target) -> requireNonNullElse(AnyCase.find(overridden, target), target));
    overridden.forEach(
        (source, target) -> {
          if (!AnyCase.contains(mapping.renamed().keySet(), source)
              && !AnyCase.contains(mapping.dropped(), source)) {
            renamed.put(source, target);
          }
        });
    return new TableMapping(
        name != null ? name : mapping.name(),
        renamed,
        mapping.dropped(),
        mapping.syntheticKey(),
        mapping.shardColumn());
  }

  private static Map<String, String> pairs(String text, String example) {
    String list = text.strip();
    if (list.startsWith("[") && list.endsWith("]")) {
      list = list.substring(1, list.length() - 1).strip();
    }
    Map<String, String> pairs = new LinkedHashMap<>();
    Matcher pair = PAIR.matcher(list);
    for (int read = 0; read < list.length(); read = pair.end()) {
      if (!pair.find() || pair.group(1).isBlank() || pair.group(2).isBlank()) {
        throw new ConfigException(
            "Pair %d cannot be read. Write %s.".formatted(pairs.size() + 1, example));
      }
      String from = pair.group(1).strip();
      if (pairs.put(from, pair.group(2).strip()) != null) {
        throw new ConfigException(from + " is renamed twice. Remove one of its pairs.");
      }
    }
    return pairs;
  }
}
