package dev.spanline.sink.event;

import dev.spanline.common.change.TableSchemas;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.convert.SourceType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** One view of a Struct and of a map. A field that is absent reads as null. */
final class Fields {
  static final Fields NONE = new Fields(Map.of());

  private final Object container;

  private Fields(Object container) {
    this.container = container;
  }

  static @Nullable Fields of(@Nullable Object value) {
    return value instanceof Struct || value instanceof Map ? new Fields(value) : null;
  }

  boolean has(String name) {
    return container instanceof Struct struct
        ? struct.schema().field(name) != null
        : map().containsKey(name);
  }

  int size() {
    return container instanceof Struct struct ? struct.schema().fields().size() : map().size();
  }

  @Nullable Object get(String name) {
    if (container instanceof Struct struct) {
      // Struct.get would put the field's default in the place of NULL.
      return has(name) ? struct.getWithoutDefault(name) : null;
    }
    return map().get(name);
  }

  @Nullable Fields child(String name) {
    return of(get(name));
  }

  Fields requiredChild(String name) {
    Fields child = child(name);
    if (child == null) {
      throw malformed(name, "is missing, or is not an object");
    }
    return child;
  }

  /** Empty if the field is null. */
  String text(String name) {
    Object value = get(name);
    return value == null ? "" : value.toString();
  }

  String requiredText(String name) {
    String text = text(name);
    if (text.isEmpty()) {
      throw malformed(name, "is missing");
    }
    return text;
  }

  boolean isTrue(String name) {
    return Boolean.parseBoolean(text(name));
  }

  /** A whole number, also as text; {@code absent} if the field is null or empty. */
  long number(String name, long absent) {
    if (get(name) instanceof Long number) {
      return number;
    }
    String text = text(name);
    try {
      return text.isEmpty() ? absent : new BigDecimal(text).longValueExact();
    } catch (NumberFormatException | ArithmeticException e) {
      throw malformed(name, "is not a whole number");
    }
  }

  long requiredNumber(String name) {
    if (get(name) == null || "".equals(get(name))) {
      throw malformed(name, "is missing");
    }
    return number(name, 0);
  }

  List<String> texts(String name) {
    return get(name) instanceof List<?> list && !list.isEmpty()
        ? list.stream().map(String::valueOf).toList()
        : List.of();
  }

  /**
   * The fields as a row, in a list that the caller may change.
   *
   * @param bareLong the type of a Struct's INT64 that has no logical type
   * @param schemaless the type of a map's entry, by its name
   */
  List<Cell> cells(SourceType bareLong, Function<String, SourceType> schemaless) {
    List<Cell> cells = new ArrayList<>(size());
    if (container instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        Object raw = ConnectValues.plain(field.schema(), struct.getWithoutDefault(field.name()));
        cells.add(new Cell(field.name(), raw, ConnectValues.type(field.schema(), bareLong)));
      }
    } else {
      map()
          .forEach(
              (key, value) -> {
                String name = String.valueOf(key);
                cells.add(new Cell(name, ConnectValues.plain(null, value), schemaless.apply(name)));
              });
    }
    return cells;
  }

  /** The columns' own names, by field, where a Spanline source had to name the field otherwise. */
  Map<String, String> adjustedNames() {
    Map<String, String> names = new HashMap<>();
    if (container instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        String column = TableSchemas.columnName(field);
        if (!column.equals(field.name())) {
          names.put(field.name(), column);
        }
      }
    }
    return names;
  }

  static BadRecordException malformed(String field, String problem) {
    return new BadRecordException(
        "Its field " + field + " " + problem + ".", "Send the event as its source wrote it.");
  }

  private Map<?, ?> map() {
    return (Map<?, ?>) container;
  }
}
