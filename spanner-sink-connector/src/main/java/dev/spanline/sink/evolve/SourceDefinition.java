package dev.spanline.sink.evolve;

import dev.spanline.common.cdc.Fields;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.TableSchemas;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * What an event tells of its table, in the source's names.
 *
 * @param types the columns whose types it tells, in their order; null if its format has no types
 * @param key empty if the table has none; null if the event does not tell
 * @param singleRow whether an empty key means one row at most, as it does in Spanner
 */
public record SourceDefinition(
    @Nullable Map<String, ColumnType> types, @Nullable List<String> key, boolean singleRow) {
  public static SourceDefinition untyped(@Nullable List<String> key) {
    return new SourceDefinition(null, key, false);
  }

  public static SourceDefinition ofSpanline(@Nullable Schema row) {
    if (row == null
        || row.fields().stream()
            .allMatch(field -> ColumnType.declaredBy(field.schema()).isEmpty())) {
      return untyped(null);
    }
    return new SourceDefinition(
        typesOf(row),
        TableSchemas.keyColumns(row).stream()
            .map(row::field)
            .map(TableSchemas::columnName)
            .toList(),
        true);
  }

  /** A transform may have added a field to the record's key that is no column. */
  public static SourceDefinition ofDebezium(@Nullable Schema row, @Nullable List<String> key) {
    if (row == null) {
      return untyped(key);
    }
    List<String> columns =
        key == null ? List.of() : key.stream().filter(name -> row.field(name) != null).toList();
    return new SourceDefinition(
        typesOf(row), key == null || (columns.isEmpty() && !key.isEmpty()) ? null : columns, false);
  }

  /** {@code loaded} has the types that {@code spanline load} found in an Avro file. */
  public static SourceDefinition ofDatastream(
      Fields row, @Nullable Fields loaded, @Nullable List<String> key) {
    if (row.holder() instanceof Struct struct) {
      return new SourceDefinition(typesOf(struct.schema()), key, false);
    }
    if (loaded == null) {
      return untyped(key);
    }
    Map<String, ColumnType> types = new LinkedHashMap<>();
    ((Map<?, ?>) row.holder())
        .forEach(
            (column, value) -> {
              String name = loaded.text(column.toString());
              // Format 1 names no type where the value shows it, and none for NULL.
              name = name.isEmpty() ? shownBy(value) : name;
              if (!name.isEmpty()) {
                types.put(
                    column.toString(),
                    ColumnTypes.ofLoaded(value instanceof List ? name + "[]" : name));
              }
            });
    return new SourceDefinition(types, key, false);
  }

  /** Whether its rows need keys that the sink makes up. */
  public boolean isKeyless() {
    return key != null && key.isEmpty() && !singleRow;
  }

  private static String shownBy(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream()
          .map(SourceDefinition::shownBy)
          .filter(name -> !name.isEmpty())
          .findFirst()
          .orElse("string");
    }
    return value == null
        ? ""
        : value instanceof Boolean ? "boolean" : value instanceof Long ? "long" : "string";
  }

  private static Map<String, ColumnType> typesOf(Schema row) {
    Map<String, ColumnType> types = new LinkedHashMap<>();
    row.fields()
        .forEach(
            field -> types.put(TableSchemas.columnName(field), ColumnTypes.of(field.schema())));
    return types;
  }
}
