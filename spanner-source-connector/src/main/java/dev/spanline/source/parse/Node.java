package dev.spanline.source.parse;

import com.google.protobuf.Value;
import com.google.spanner.v1.StructType;
import com.google.spanner.v1.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A struct or object within a stream's row. It hides which dialect the row came in. */
interface Node {
  /** A scalar, or a JSON-typed field, as text; empty for NULL and for a field that is missing. */
  String text(String field);

  /** The structs of an array field. */
  List<Node> nodes(String field);

  /** The strings of an array field, without its NULLs. */
  List<String> texts(String field);

  default boolean flag(String field) {
    return Boolean.parseBoolean(text(field));
  }

  /** Where a GoogleSQL struct has each field, worked out once per query. */
  record FieldIndex(Map<String, Integer> indexes, Map<String, FieldIndex> nested) {
    static FieldIndex of(StructType struct) {
      FieldIndex fields = new FieldIndex(new HashMap<>(), new HashMap<>());
      for (int i = 0; i < struct.getFieldsCount(); i++) {
        String name = struct.getFields(i).getName();
        Type element = struct.getFields(i).getType().getArrayElementType();
        fields.indexes.put(name, i);
        if (element.hasStructType()) {
          fields.nested.put(name, of(element.getStructType()));
        }
      }
      return fields;
    }
  }

  /** A GoogleSQL struct. */
  record OfStruct(FieldIndex fields, List<Value> values) implements Node {
    @Override
    public String text(String field) {
      Value value = value(field);
      return value.hasBoolValue() ? Boolean.toString(value.getBoolValue()) : value.getStringValue();
    }

    @Override
    public List<Node> nodes(String field) {
      List<Value> elements = value(field).getListValue().getValuesList();
      FieldIndex inner = fields.nested.get(field);
      if (inner == null || elements.isEmpty()) {
        return List.of();
      }
      List<Node> nodes = new ArrayList<>(elements.size());
      for (Value element : elements) {
        if (element.hasListValue()) {
          nodes.add(new OfStruct(inner, element.getListValue().getValuesList()));
        }
      }
      return nodes;
    }

    @Override
    public List<String> texts(String field) {
      return value(field).getListValue().getValuesList().stream()
          .filter(Value::hasStringValue)
          .map(Value::getStringValue)
          .toList();
    }

    private Value value(String field) {
      Integer index = fields.indexes.get(field);
      return index == null ? Value.getDefaultInstance() : values.get(index);
    }
  }
}
