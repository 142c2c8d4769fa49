package dev.spanline.sink.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A session file of the Spanner migration tool, which pairs tables and columns by their ids.
 *
 * @param sourceColumns the source's tables and their columns; empty without a file
 */
record SessionFile(
    Map<String, Optional<TableMapping>> tables, Map<SourceTable, Set<String>> sourceColumns) {
  static final SessionFile NONE = new SessionFile(Map.of(), Map.of());

  static SessionFile read(String path) {
    MappingFile file = MappingFile.read(path);
    JsonNode sources = file.root().path("SrcSchema");
    if (!sources.isObject() || !file.root().path("SpSchema").isObject()) {
      throw file.invalid("SrcSchema or SpSchema is missing, so it is not a session file");
    }
    Map<String, Optional<TableMapping>> tables = new HashMap<>();
    Map<SourceTable, Set<String>> columns = new HashMap<>();
    Set<String> ambiguous = new HashSet<>();
    for (Map.Entry<String, JsonNode> source : sources.properties()) {
      String name = file.text(source.getValue(), "Name", "source table " + source.getKey());
      Optional<TableMapping> mapping = pair(file, source.getKey(), source.getValue());
      if (tables.put(name, mapping) != null) {
        ambiguous.add(name);
      }
      String schema = source.getValue().path("Schema").asText();
      tables.put(schema + "." + name, mapping);
      Set<String> names = new HashSet<>();
      source.getValue().path("ColDefs").forEach(column -> names.add(column.path("Name").asText()));
      columns.put(new SourceTable(schema, name), names);
    }
    tables.keySet().removeAll(ambiguous);
    return new SessionFile(tables, columns);
  }

  /** Empty if the table is dropped. One that was made after the file keeps its names. */
  Optional<TableMapping> of(SourceTable table) {
    Optional<TableMapping> known = table.findIn(tables);
    return known != null ? known : Optional.of(TableMapping.unchanged(table.name()));
  }

  boolean hasShardColumns() {
    return tables.values().stream()
        .flatMap(Optional::stream)
        .anyMatch(table -> table.shardColumn() != null);
  }

  private static Optional<TableMapping> pair(MappingFile file, String id, JsonNode source) {
    JsonNode target = file.root().path("SpSchema").path(id);
    if (!target.isObject()) {
      return Optional.empty();
    }
    Map<String, String> renamed = new HashMap<>();
    Set<String> dropped = new HashSet<>();
    for (Map.Entry<String, JsonNode> column : source.path("ColDefs").properties()) {
      String name = file.text(column.getValue(), "Name", "source column " + column.getKey());
      if (target.path("ColDefs").has(column.getKey())) {
        renamed.put(name, columnName(file, target, column.getKey()));
      } else {
        dropped.add(name);
      }
    }
    JsonNode syntheticKey = file.root().path("SyntheticPKeys").path(id).path("ColId");
    return Optional.of(
        new TableMapping(
            file.text(target, "Name", "Spanner table " + id),
            renamed,
            dropped,
            optionalColumn(file, target, syntheticKey),
            optionalColumn(file, target, target.path("ShardIdColumn"))));
  }

  private static @Nullable String optionalColumn(MappingFile file, JsonNode table, JsonNode id) {
    return id.asText("").isEmpty() ? null : columnName(file, table, id.asText());
  }

  private static String columnName(MappingFile file, JsonNode table, String id) {
    return file.text(table.path("ColDefs").path(id), "Name", "Spanner column " + id);
  }
}
