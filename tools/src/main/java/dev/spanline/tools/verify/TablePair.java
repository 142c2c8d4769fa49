package dev.spanline.tools.verify;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A table and its copy.
 *
 * @param staleness how far behind the copy's reads may be, once the sink has written
 */
record TablePair(
    ComparedTable source, String copyName, Scan copy, CellFormat cells, Duration staleness) {
  /** Reads every row, with a value for each of the source's columns: null, text or a list. */
  interface Scan {
    void forEach(Consumer<List<@Nullable Object>> rows);
  }
}
