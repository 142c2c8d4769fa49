package dev.spanline.sink.mapping;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;

/** A column as a setting names it; {@code table} may have a schema, or be empty for all. */
record ColumnReference(String table, String column) {
  static ColumnReference parse(String text) {
    int dot = text.lastIndexOf('.');
    if (dot <= 0 || dot == text.length() - 1) {
      throw new ConfigException(text + " does not name a column. Write table.column.");
    }
    return new ColumnReference(text.substring(0, dot).strip(), text.substring(dot + 1).strip());
  }

  /** Also takes a plain column name, which means that column in every table. */
  static ColumnReference parseInAnyTable(String text) {
    return text.contains(".") ? parse(text) : new ColumnReference("", text);
  }

  /** One table's entries, however each spells it. An exact spelling wins, and {@code s.t} most. */
  static <T> Map<String, T> byColumn(Map<String, Map<String, T>> byTable, SourceTable source) {
    Map<String, T> entries = new HashMap<>();
    for (String name : List.of(source.name(), source.toString())) {
      byTable.keySet().stream()
          .filter(name::equalsIgnoreCase)
          .sorted()
          .forEach(table -> entries.putAll(byTable.get(table)));
      entries.putAll(byTable.getOrDefault(name, Map.of()));
    }
    return entries;
  }

  boolean isIn(SourceTable source) {
    return table.isEmpty() || source.isNamed(table);
  }

  @Override
  public String toString() {
    return table.isEmpty() ? column : table + "." + column;
  }
}
