package dev.spanline.sink.apply;

import static java.util.Comparator.comparingInt;

import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.order.RowFold;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.RowWrite;
import dev.spanline.sink.order.ShadowRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What one attempt writes, and the verdicts that hold once it has committed. */
record Plan(
    List<RowWrite> rows, Map<RowKey, ShadowRow> shadows, Map<Submission, Verdict> verdicts) {

  /** {@code descendantRows} are rows to delete whose own shadow rows stay as they are. */
  static Plan of(
      Catalog catalog,
      Map<RowKey, RowFold> folds,
      Collection<RowKey> descendantRows,
      Map<Submission, Verdict> verdicts) {
    List<RowWrite> rows = new ArrayList<>(folds.size());
    Map<RowKey, ShadowRow> shadows = new LinkedHashMap<>();
    descendantRows.forEach(key -> rows.add(RowWrite.delete(key)));
    folds.forEach(
        (key, fold) -> {
          ShadowRow shadow = fold.shadow();
          RowWrite row = fold.write(catalog.childrenOf(key.table()).isEmpty());
          if (shadow != null) {
            shadows.put(key, shadow);
          }
          if (shadow != null && row != null) {
            rows.add(row);
          }
        });
    rows.sort(comparingInt(row -> writeOrder(catalog, row.key().table(), row.isDelete())));
    return new Plan(rows, shadows, verdicts);
  }

  /** Lower goes first: deletes from the children up, then writes from the parents down. */
  static int writeOrder(Catalog catalog, Table table, boolean delete) {
    return delete ? -1 - catalog.depth(table) : catalog.depth(table);
  }

  boolean writesNothing() {
    return shadows.isEmpty() && rows.isEmpty();
  }
}
