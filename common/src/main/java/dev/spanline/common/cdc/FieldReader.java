package dev.spanline.common.cdc;

import java.util.Objects;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Reads one field as {@link Fields} does, but looks its name up only when the schema changes. For
 * fields that are read from every record. Not thread-safe.
 */
public final class FieldReader {
  private final String name;
  private @Nullable Schema schema;
  private @Nullable Field field;

  public FieldReader(String name) {
    this.name = name;
  }

  /** {@link Struct#get(Field)} replaces NULL by the default of the field that it is given. */
  public static Field keepingNull(Field field) {
    return field.schema().isOptional()
        ? new Field(field.name(), field.index(), Schema.OPTIONAL_STRING_SCHEMA)
        : field;
  }

  @SuppressWarnings("ReferenceEquality") // Comparing equal schemas costs more than the lookup.
  public @Nullable Object get(@Nullable Object holder) {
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
  public String text(@Nullable Object holder) {
    return Objects.toString(get(holder), "");
  }
}
