package dev.spanline.tools.verify;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows of one table's copy without overwriting a newer event. It first notes which event
 * each row stands at. The source is read after that, and so shows at least that event; a write then
 * takes effect only if the row has not moved on. Maps go from a key's text to a whole row.
 */
interface TableRepair {
  /** Greater for a table that refers to another. */
  int depth();

  /** Whether an upsert leaves alone the columns that it does not name. */
  boolean keepsOtherColumns();

  /**
   * Notes where the rows stand.
   *
   * @param keyOf gives the key of a row that is to be repaired, and null for any other
   * @param inSource a source row, perhaps outdated, for each such key that has one
   */
  void observe(
      Function<List<@Nullable Object>, @Nullable String> keyOf,
      Map<String, List<@Nullable Object>> inSource);

  void upsert(Map<String, List<@Nullable Object>> rows, Consumer<String> problems);

  void delete(Set<String> keys, Consumer<String> problems);
}
