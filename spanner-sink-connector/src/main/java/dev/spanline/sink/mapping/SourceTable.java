package dev.spanline.sink.mapping;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table as its events name it.
 *
 * @param schema the schema, or MySQL's database; may be empty
 */
public record SourceTable(String schema, String name) {
  /** The entry for {@code schema.name}, or else for the bare name, in any case. */
  public <T> @Nullable T findIn(Map<String, T> byTable) {
    T qualified = AnyCase.find(byTable, toString());
    return qualified != null ? qualified : AnyCase.find(byTable, name);
  }

  /** Whether a setting's {@code t} or {@code s.t} means this table. */
  boolean isNamed(String entry) {
    return entry.equalsIgnoreCase(name) || entry.equalsIgnoreCase(toString());
  }

  @Override
  public String toString() {
    return schema.isEmpty() ? name : schema + "." + name;
  }
}
