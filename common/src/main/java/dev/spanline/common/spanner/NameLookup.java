package dev.spanline.common.spanner;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds things by their exact name, or else by the only name that differs in case alone. */
final class NameLookup<T> {
  private final Map<String, T> exact = new HashMap<>();
  private final Map<String, @Nullable T> folded = new HashMap<>();

  NameLookup(List<T> things, Function<T, String> nameOf) {
    for (T thing : things) {
      String name = nameOf.apply(thing);
      exact.put(name, thing);
      folded.put(fold(name), folded.containsKey(fold(name)) ? null : thing);
    }
  }

  @Nullable T find(String name) {
    T thing = exact.get(name);
    return thing == null ? folded.get(fold(name)) : thing;
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
