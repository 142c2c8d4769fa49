package dev.spanline.datastream.file;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes an Avro event as JSON, and beside it the type of each column, such as {@code long} or
 * {@code decimal(10,2)[]}. Records of this format stay in topics, so a change needs a new {@link
 * #FORMAT}.
 */
final class TypedJson {
  private static final int FORMAT = 2;
  private static final String LOGICAL_TYPE = "logicalType";
  private static final String DECIMAL = "decimal";
  private static final String ARRAY_RECORD = "multidimensionalArray";
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private TypedJson() {}

  static ObjectNode of(GenericRecord event) {
    ObjectNode json = JSON.objectNode().put("spanline_load", FORMAT).setAll(fields(event));
    ObjectNode types = json.putObject("spanline_types");
    if (event.hasField("payload") && event.get("payload") instanceof GenericRecord row) {
      for (Schema.Field column : row.getSchema().getFields()) {
        Object value = row.get(column.pos());
        // Early files have the logical type on the field, where Avro does not look for it.
        String type = column.getProp(LOGICAL_TYPE);
        type =
            type != null
                ? type
                : typeName(value == null ? column.schema() : branch(column.schema(), value));
        if (type != null) {
          types.put(column.name(), type);
        }
      }
    }
    return json;
  }

  /** Null for a column that can only be null. */
  private static @Nullable String typeName(Schema schema) {
    String logical = schema.getProp(LOGICAL_TYPE);
    if (DECIMAL.equals(logical) && schema.getObjectProp("precision") instanceof Number precision) {
      return "decimal(" + precision + "," + scale(schema) + ")";
    }
    if (logical != null) {
      return logical;
    }
    return switch (schema.getType()) {
      case BOOLEAN, INT, LONG, FLOAT, DOUBLE, STRING, BYTES, MAP -> schema.getType().getName();
      case FIXED -> "bytes";
      case ENUM -> "string";
      case ARRAY -> arrayName(schema.getElementType());
      case RECORD ->
          isArray(schema) ? arrayName(schema.getField("elementValue").schema()) : schema.getName();
      case UNION ->
          schema.getTypes().stream()
              .filter(branch -> !branch.isNullable())
              .findFirst()
              .map(TypedJson::typeName)
              .orElse(null);
      case NULL -> null;
    };
  }

  private static @Nullable String arrayName(Schema element) {
    String name = typeName(element);
    return name == null || name.endsWith("[]") ? name : name + "[]";
  }

  private static int scale(Schema decimal) {
    return decimal.getObjectProp("scale") instanceof Number given ? given.intValue() : 0;
  }

  private static JsonNode value(Schema declared, @Nullable Object value) {
    if (value == null) {
      return JSON.nullNode();
    }
    Schema schema = branch(declared, value);
    return switch (schema.getType()) {
      case BOOLEAN -> JSON.booleanNode((Boolean) value);
      case INT, LONG -> JSON.numberNode(((Number) value).longValue());
      case FLOAT -> JSON.numberNode((Float) value);
      case DOUBLE -> JSON.numberNode((Double) value);
      case BYTES -> binary(schema, remaining((ByteBuffer) value));
      case FIXED -> binary(schema, ((GenericFixed) value).bytes());
      case ARRAY -> elements(schema.getElementType(), (List<?>) value);
      case MAP -> entries(schema.getValueType(), (Map<?, ?>) value);
      case RECORD -> isArray(schema) ? array((GenericRecord) value) : fields((GenericRecord) value);
      default -> JSON.textNode(value.toString());
    };
  }

  private static ObjectNode fields(GenericRecord record) {
    ObjectNode json = JSON.objectNode();
    for (Schema.Field field : record.getSchema().getFields()) {
      json.set(field.name(), value(field.schema(), record.get(field.pos())));
    }
    return json;
  }

  /** Datastream wraps each level and each element of an array in one recursive record. */
  private static JsonNode array(GenericRecord level) {
    String field = level.get("nestedArray") != null ? "nestedArray" : "elementValue";
    return value(level.getSchema().getField(field).schema(), level.get(field));
  }

  private static ArrayNode elements(Schema element, List<?> values) {
    ArrayNode json = JSON.arrayNode(values.size());
    values.forEach(value -> json.add(value(element, value)));
    return json;
  }

  private static ObjectNode entries(Schema element, Map<?, ?> values) {
    ObjectNode json = JSON.objectNode();
    values.forEach((key, value) -> json.set(key.toString(), value(element, value)));
    return json;
  }

  private static JsonNode binary(Schema schema, byte[] bytes) {
    if (!DECIMAL.equals(schema.getProp(LOGICAL_TYPE))) {
      return JSON.binaryNode(bytes);
    }

    BigInteger unscaled = bytes.length == 0 ? BigInteger.ZERO : new BigInteger(bytes);
    // As text, since JsonConverter would pass a number through a double.
    return JSON.textNode(new BigDecimal(unscaled, scale(schema)).toPlainString());
  }

  private static byte[] remaining(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  private static boolean isArray(Schema record) {
    return record.getName().startsWith(ARRAY_RECORD)
        && record.getField("nestedArray") != null
        && record.getField("elementValue") != null;
  }

  private static Schema branch(Schema schema, @Nullable Object value) {
    return schema.isUnion()
        ? schema.getTypes().get(GenericData.get().resolveUnion(schema, value))
        : schema;
  }
}
