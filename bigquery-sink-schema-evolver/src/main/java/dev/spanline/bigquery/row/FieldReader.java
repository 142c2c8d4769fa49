package dev.spanline.bigquery.row;

import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Reads one field as {@link Fields} does, but looks its name up only when the schema changes. For
 * fields that are read from every record. Not thread-safe.
 */
final class FieldReader {
  private final String name;
  private @Nullable Schema schema;
  private @Nullable Field field;

  FieldReader(String name) {
    this.name = name;
  }

  /** {@link Struct#get(Field)} replaces NULL by the default of the field that it is given. */
  static Field keepingNull(Field field) {
    return field.schema().isOptional()
        ? new Field(field.name(), field.index(), Schema.OPTIONAL_STRING_SCHEMA)
        : field;
  }

  @SuppressWarnings("ReferenceEquality") // Comparing equal schemas costs more than the lookup.
  @Nullable Object get(@Nullable Object holder) {
    if (!(holder instanceof Struct struct)) {
      return Fields.get(holder, name);
    }
    if (struct.schema() != schema) {
      Field found = struct.schema().field(name);
      field = found == null ? null : keepingNull(found);
      schema = struct.schema();
    }
    return field == null ? null : struct.get(field);
  }

  /** Empty if the field is missing or null. */
  String text(@Nullable Object holder) {
    Object value = get(holder);
    return value == null ? "" : value.toString();
  }
}
