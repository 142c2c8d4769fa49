package dev.spanline.common.cdc;

import dev.spanline.common.change.Position;
import dev.spanline.common.sink.BadRecordException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** One view of a Struct and of a schemaless map. A field that is missing reads as null. */
public record Fields(Object holder) {
  public static final Fields NONE = new Fields(Map.of());

  /** Null unless the value is a Struct or a map. */
  public static @Nullable Fields of(@Nullable Object value) {
    return value instanceof Struct || value instanceof Map ? new Fields(value) : null;
  }

  /** Reads a field without making a view. Anything but a Struct or a map has no fields. */
  public static @Nullable Object get(@Nullable Object holder, String name) {
    if (holder instanceof Struct struct) {
      Field field = struct.schema().field(name);
      return field == null ? null : get(struct, field);
    }
    return holder instanceof Map<?, ?> map ? map.get(name) : null;
  }

  /** {@link Struct#get(Field)} alone would put an optional field's default in the place of NULL. */
  static @Nullable Object get(Struct struct, Field field) {
    boolean defaultHidesNull = field.schema().defaultValue() != null && field.schema().isOptional();
    return defaultHidesNull ? struct.getWithoutDefault(field.name()) : struct.get(field);
  }

  public @Nullable Object get(String name) {
    return get(holder, name);
  }

  /** A map's names come sorted, since it has no order of its own. */
  public static List<String> names(@Nullable Object holder) {
    if (holder instanceof Struct struct) {
      return struct.schema().fields().stream().map(Field::name).toList();
    }
    return holder instanceof Map<?, ?> map
        ? map.keySet().stream().map(String::valueOf).sorted().toList()
        : List.of();
  }

  public boolean has(String name) {
    return holder instanceof Struct struct
        ? struct.schema().field(name) != null
        : ((Map<?, ?>) holder).containsKey(name);
  }

  public int size() {
    return holder instanceof Struct struct
        ? struct.schema().fields().size()
        : ((Map<?, ?>) holder).size();
  }

  public @Nullable Fields child(String name) {
    return of(get(name));
  }

  public Fields requiredChild(String name) {
    Fields child = child(name);
    if (child == null) {
      throw malformed(name, "is missing, or is not an object");
    }
    return child;
  }

  /** Empty if the field is null. */
  public String text(String name) {
    return Objects.toString(get(name), "");
  }

  public String requiredText(String name) {
    String text = text(name);
    if (text.isEmpty()) {
      throw malformed(name, "is missing");
    }
    return text;
  }

  /** A whole number, also as text; {@code absent} if the field is null or empty. */
  public long number(String name, long absent) {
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

  public long requiredNumber(String name) {
    if (get(name) == null || "".equals(get(name))) {
      throw malformed(name, "is missing");
    }
    return number(name, 0);
  }

  public Position position(String name) {
    try {
      return Position.parse(text(name));
    } catch (IllegalArgumentException e) {
      throw malformed(name, "is not a position");
    }
  }

  public static BadRecordException malformed(String field, String problem) {
    return new BadRecordException(
        "Its field " + field + " " + problem + ".", "Send the event as its source wrote it.");
  }
}
