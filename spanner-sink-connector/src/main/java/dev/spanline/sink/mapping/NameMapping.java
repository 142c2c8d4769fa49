package dev.spanline.sink.mapping;

import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.convert.SourceType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Everything that the user said about names: the session file, then overrides, then drops. */
public record NameMapping(
    SessionFile session,
    Overrides overrides,
    Shards shards,
    Set<String> droppedTables,
    List<ColumnReference> droppedColumns,
    Map<String, Map<String, SourceType>> types) {
  /** Empty if the table's events are left out on purpose. */
  public Optional<TableMapping> of(SourceTable table) {
    if (droppedTables.stream().anyMatch(table::isNamed)) {
      return Optional.empty();
    }
    return session
        .of(table)
        .map(mapping -> withDrops(overrides.applyTo(mapping, table.schema()), table));
  }

  /** The type that the user declared for a source column, if any. */
  public Function<String, @Nullable SourceType> declaredTypes(SourceTable table) {
    Map<String, SourceType> declared = ColumnReference.byColumn(types, table);
    return column -> AnyCase.find(declared, column);
  }

  /** Finds the entries of the settings that match nothing. */
  public MappingCheck check() {
    return new MappingCheck(this);
  }

  public String shardId(String stream, SourceTable table) {
    String id = shards.idOf(stream, table.schema());
    if (id == null) {
      throw new BadRecordException(
          "Table %s has a shard id column, and its database has no shard id.".formatted(table),
          "Add the database to a file of " + MappingSettings.SHARDS_FILE + ".");
    }
    return id;
  }

  private TableMapping withDrops(TableMapping mapping, SourceTable table) {
    Set<String> dropped = new HashSet<>(mapping.dropped());
    Map<String, String> renamed = new HashMap<>(mapping.renamed());
    for (ColumnReference name : droppedColumns) {
      if (name.isIn(table)) {
        dropped.add(name.column());
        renamed.keySet().removeIf(name.column()::equalsIgnoreCase);
      }
    }
    return new TableMapping(
        mapping.name(), renamed, dropped, mapping.syntheticKey(), mapping.shardColumn());
  }
}
