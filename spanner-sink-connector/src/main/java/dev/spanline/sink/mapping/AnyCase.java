package dev.spanline.sink.mapping;

import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks up names as users type them. */
final class AnyCase {
  private AnyCase() {}

  /** The entry of this very name, or else the first that differs from it in case alone. */
  static <T> @Nullable T find(Map<String, T> byName, String name) {
    T exact = byName.get(name);
    if (exact != null) {
      return exact;
    }
    return byName.keySet().stream()
        .filter(name::equalsIgnoreCase)
        .sorted()
        .findFirst()
        .map(byName::get)
        .orElse(null);
  }

  static boolean contains(Collection<String> names, String name) {
    return names.stream().anyMatch(name::equalsIgnoreCase);
  }
}
