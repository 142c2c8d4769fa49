package dev.spanline.sink.event;

import dev.spanline.common.cdc.Fields;
import dev.spanline.common.cdc.LogicalType;
import dev.spanline.sink.convert.SourceType;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/** Reduces Connect's data to the plain values and source types that JSON gives too. */
final class ConnectValues {
  private static final long MILLIS_PER_DAY = 86_400_000;

  private ConnectValues() {}

  /**
   * The fields as a row, in a list that the caller may change.
   *
   * @param bareLong the type of a Struct's INT64 that has no logical type
   * @param schemaless the type of a map's entry, by its name
   */
  static List<Cell> cells(
      Fields row, SourceType bareLong, Function<String, SourceType> schemaless) {
    List<Cell> cells = new ArrayList<>(row.size());
    if (row.holder() instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        Object raw = plain(field.schema(), struct.getWithoutDefault(field.name()));
        cells.add(new Cell(field.name(), raw, type(field.schema(), bareLong)));
      }
    } else {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) row.holder()).entrySet()) {
        String name = String.valueOf(entry.getKey());
        cells.add(new Cell(name, plain(null, entry.getValue()), schemaless.apply(name)));
      }
    }
    return cells;
  }

  private static SourceType type(Schema schema, SourceType bareLong) {
    String name = schema.name();
    SourceType named = name == null ? null : SourceType.named(name);
    if (named != null) {
      return named;
    }
    return switch (schema.type()) {
      case INT64 ->
          LogicalType.isWrappedUnsigned(schema)
              ? SourceType.UNSIGNED
              : name == null ? bareLong : SourceType.PLAIN;
      case ARRAY -> type(schema.valueSchema(), bareLong);
      case STRUCT -> {
        Field element = schema.field("elementValue");
        yield element == null ? SourceType.PLAIN : type(element.schema(), bareLong);
      }
      default -> SourceType.PLAIN;
    };
  }

  private static @Nullable Object plain(@Nullable Schema schema, @Nullable Object value) {
    if (value == null || value instanceof String || value instanceof Long) {
      return value;
    }
    if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return ((Number) value).longValue();
    }
    if (value instanceof java.util.Date date) {
      return time(schema, epochMillis(date));
    }
    return value instanceof ByteBuffer buffer ? Utils.toArray(buffer) : container(schema, value);
  }

  @SuppressWarnings("JavaUtilDate") // Connect's own type; toInstant fails on its SQL subclasses.
  static long epochMillis(java.util.Date date) {
    return date.getTime();
  }

  private static Object time(@Nullable Schema schema, long millis) {
    String name = schema == null ? null : schema.name();
    if (Date.LOGICAL_NAME.equals(name)) {
      return Math.floorDiv(millis, MILLIS_PER_DAY);
    }
    boolean typed = Time.LOGICAL_NAME.equals(name) || Timestamp.LOGICAL_NAME.equals(name);
    return typed ? (Object) millis : Instant.ofEpochMilli(millis);
  }

  private static Object container(@Nullable Schema schema, Object value) {
    if (value instanceof Struct struct) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      for (Field field : struct.schema().fields()) {
        fields.put(field.name(), plain(field.schema(), struct.getWithoutDefault(field.name())));
      }
      return fields;
    }
    if (value instanceof List<?> list) {
      Schema element = schema == null ? null : schema.valueSchema();
      List<@Nullable Object> elements = new ArrayList<>(list.size());
      list.forEach(each -> elements.add(plain(element, each)));
      return elements;
    }
    if (value instanceof Map<?, ?> map) {
      Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
      map.forEach((key, each) -> entries.put(key, plain(null, each)));
      return entries;
    }
    return value;
  }
}
