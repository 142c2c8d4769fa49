package dev.spanline.tools.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads the wanted columns that a table has, and shows the others as NULL. */
final class Projection {
  private final List<String> present = new ArrayList<>();
  private final List<Integer> places = new ArrayList<>();

  Projection(List<String> wanted, List<String> existing) {
    Map<String, String> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    existing.forEach(name -> spellings.put(name, name));
    for (String name : wanted) {
      String spelling = spellings.get(name);
      if (spelling != null && !present.contains(spelling)) {
        present.add(spelling);
      }
      places.add(present.indexOf(spelling));
    }
  }

  List<String> present() {
    return present;
  }

  List<@Nullable Object> widen(List<@Nullable Object> row) {
    List<@Nullable Object> wide = new ArrayList<>();
    places.forEach(place -> wide.add(place < 0 ? null : row.get(place)));
    return wide;
  }
}
