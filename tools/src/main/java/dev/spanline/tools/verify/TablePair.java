package dev.spanline.tools.verify;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table and its copy.
 *
 * @param staleness how far behind the copy's reads may be, once the sink has written
 * @param repair gives nothing if the copy does not exist
 */
record TablePair(
    ComparedTable source,
    String copyName,
    Scan copy,
    CellFormat cells,
    Duration staleness,
    Supplier<Optional<TableRepair>> repair) {
  /** A row's cells as they are compared. */
  List<String> texts(List<@Nullable Object> row) {
    List<String> texts = new ArrayList<>(row.size());
    source.columns().forEach(column -> texts.add(cells.text(column.type(), row.get(texts.size()))));
    return texts;
  }

  /** Names a row by its cells. Rows without a key are counted by their hashes. */
  Function<List<String>, String> keys() {
    if (source.isKeyless()) {
      return texts -> "#" + HexFormat.of().toHexDigits(RowDigest.hash(String.join(",", texts)));
    }
    List<Integer> key = source.key().stream().map(source.columns()::indexOf).toList();
    return texts -> key.stream().map(texts::get).collect(joining(", ", "(", ")"));
  }

  /** Reads every row, with a value for each of the source's columns: null, text or a list. */
  interface Scan {
    void forEach(Consumer<List<@Nullable Object>> rows);
  }
}
