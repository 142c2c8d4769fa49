package dev.spanline.sink.apply;

import static dev.spanline.sink.order.PositionOrder.isNewer;

import dev.spanline.common.spanner.Catalog;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.order.Effect;
import dev.spanline.sink.order.Role;
import dev.spanline.sink.order.RowFold;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.ShadowRow;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Plans deletes that cascade. A source need not send events for the children that it removes, so
 * such a delete stands for all of them: it removes the older descendants even when the row itself
 * has come back, and it waits rather than take a newer one with it.
 *
 * <p>For example, a source inserts order 7 and its item A at position 10, deletes the order at 20,
 * which removes A without an event, and inserts the order again with item B at 30.
 *
 * <ul>
 *   <li>The delete comes last. The order (30) stays, and so does B; A (10) is removed.
 *   <li>The delete comes after B, but before the second order. Removing the order would take B with
 *       it, so the delete waits for that insert, and then goes on as above.
 *   <li>A comes after the delete. The order's shadow row holds 20 as {@link ShadowRow#cleared}, so
 *       {@link RowPlanner} treats A as deleted.
 * </ul>
 */
record CascadePlanner(Catalog catalog) implements Planner {
  @Override
  public Plan plan(List<Submission> batch, Reads reads, boolean checkDependencies) {
    reads.loadOwn(batch);
    Dependencies dependencies =
        new Dependencies(catalog, checkDependencies ? batch : List.of(), reads);
    Map<Submission, Verdict> verdicts = new HashMap<>();
    for (Submission delete : batch) {
      Verdict early =
          isCarriedOut(delete, reads)
              ? new Verdict.Done(Effect.STALE)
              : dependencies.obstacle(delete);
      if (early != null) {
        verdicts.put(delete, early);
      }
    }
    List<Submission> open = batch.stream().filter(one -> !verdicts.containsKey(one)).toList();
    Descendants descendants =
        new Descendants(catalog, open.stream().map(Submission::key).toList(), reads);
    Map<RowKey, RowFold> folds = new LinkedHashMap<>();
    Set<RowKey> descendantRows = new LinkedHashSet<>();
    for (Submission delete : open) {
      if (delete.change().role() instanceof Role.FormerKey
          && descendants.hasChildren(delete.key())) {
        verdicts.put(
            delete,
            new Verdict.Waiting(
                ("Release 0.1.0 wrote its row of table %s under a misread key, and that row still has children,"
                        + " which a new snapshot would move.")
                    .formatted(delete.key().table())));
        continue;
      }
      Descendants.Cascade cascade = descendants.cascadeOf(delete);
      RowKey newer = cascade.newerRow();
      if (newer != null) {
        verdicts.put(delete, waitingForInsert(delete, newer));
        continue;
      }
      RowFold fold =
          folds.computeIfAbsent(delete.key(), key -> new RowFold(key, reads.shadowOf(key)));
      Effect effect = fold.add(delete.change());
      fold.clear(delete.change().position());
      descendantRows.addAll(cascade.rows());
      verdicts.put(delete, new Verdict.Done(cascade.rows().isEmpty() ? effect : Effect.APPLIED));
    }
    return Plan.of(catalog, folds, descendantRows, verdicts);
  }

  static boolean isCarriedOut(Submission delete, Reads reads) {
    ShadowRow stored = reads.shadowOf(delete.key());
    SourcePosition cleared = stored == null ? null : stored.cleared();
    return cleared != null && !isNewer(delete.change().position(), cleared);
  }

  static Verdict waitingForInsert(Submission delete, RowKey newer) {
    return new Verdict.Waiting(
        ("Its delete from table %s would cascade to a newer row of table %s, and the event that"
                + " brings that row's parent back has not come.")
            .formatted(delete.key().table(), newer.table()));
  }
}
