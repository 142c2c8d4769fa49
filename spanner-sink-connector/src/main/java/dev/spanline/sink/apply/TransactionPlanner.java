package dev.spanline.sink.apply;

import static java.util.Objects.requireNonNull;

import dev.spanline.common.spanner.Catalog;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.order.PositionOrder;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.RowWrite;
import dev.spanline.sink.order.ShadowRow;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Plans whole source transactions as one commit, which has each row's net change. Writes come
 * before deletes, so a child that moved to another parent is out of reach when its old parent's
 * delete cascades.
 */
record TransactionPlanner(Catalog catalog) implements Planner {

  @Override
  public Plan plan(List<Submission> batch, Reads reads, boolean checkDependencies) {
    reads.loadOwn(batch);
    List<Submission> cascading =
        batch.stream()
            .filter(
                one ->
                    one.change().isDelete()
                        && catalog.cascadesFrom(one.key().table())
                        && !CascadePlanner.isCarriedOut(one, reads))
            .toList();
    if (cascading.isEmpty()) {
      Plan plain = new RowPlanner(catalog).plan(batch, reads, false);
      return new Plan(inOrder(plain.rows()), plain.shadows(), plain.verdicts());
    }
    Descendants descendants =
        new Descendants(catalog, cascading.stream().map(Submission::key).toList(), reads);
    Map<Submission, Verdict> overtaken = new HashMap<>();
    Map<RowKey, SourcePosition> deletes = new HashMap<>();
    for (Submission delete : cascading) {
      // Only a target that is ahead of this transaction has such a row, as after a snapshot.
      RowKey newer = descendants.cascadeOf(delete).newerRow();
      if (newer != null) {
        overtaken.put(delete, CascadePlanner.waitingForInsert(delete, newer));
      } else {
        deletes.merge(delete.key(), delete.change().position(), TransactionPlanner::newer);
      }
    }
    List<Submission> rest = batch.stream().filter(one -> !overtaken.containsKey(one)).toList();
    Plan plan = new RowPlanner(catalog).plan(rest, reads, false);
    plan.verdicts().putAll(overtaken);
    Map<RowKey, RowWrite> rows = new LinkedHashMap<>();
    plan.rows().forEach(row -> rows.put(row.key(), row));
    removeCascaded(rest, deletes, rows);
    Set<RowKey> inserted =
        rest.stream()
            .filter(one -> one.change().position().isLoggedInsert())
            .map(Submission::key)
            .collect(Collectors.toSet());
    deletes.forEach(
        (key, position) -> {
          removeOldDescendants(key, position, descendants, rows, inserted);
          ShadowRow shadow = requireNonNull(plan.shadows().getOrDefault(key, reads.shadowOf(key)));
          plan.shadows().put(key, new ShadowRow(shadow.latest(), position, shadow.patches()));
        });
    return new Plan(inOrder(rows.values()), plan.shadows(), plan.verdicts());
  }

  /** A source need not send events for the children that a delete removes. */
  private void removeCascaded(
      List<Submission> batch, Map<RowKey, SourcePosition> deletes, Map<RowKey, RowWrite> rows) {
    Map<RowKey, RowChange> last = new HashMap<>();
    batch.forEach(
        one ->
            last.merge(
                one.key(),
                one.change(),
                (a, b) -> PositionOrder.isNewer(a.position(), b.position()) ? a : b));
    RowPlanner planner = new RowPlanner(catalog);
    last.forEach(
        (key, change) -> {
          for (RowKey ancestor : planner.ancestors(change)) {
            SourcePosition delete = deletes.get(ancestor);
            if (delete != null && !PositionOrder.outlives(change.position(), delete)) {
              rows.replace(key, RowWrite.delete(key));
            }
          }
        });
  }

  /** Spanner cascades only from a row that ends deleted, and not from one that has come back. */
  private void removeOldDescendants(
      RowKey root,
      SourcePosition delete,
      Descendants descendants,
      Map<RowKey, RowWrite> rows,
      Set<RowKey> inserted) {
    RowWrite ofRoot = rows.get(root);
    if (ofRoot != null && ofRoot.isDelete()) {
      return;
    }
    Deque<RowKey> open = new ArrayDeque<>(descendants.cascade(root, false, delete).rows());
    Set<RowKey> seen = new HashSet<>(open);
    while (!open.isEmpty()) {
      RowKey old = open.pop();
      // One that is written again went with its own children, unless it may have moved away in
      // time.
      boolean mayHaveMoved =
          !inserted.contains(old)
              && catalog.parentsOf(old.table()).stream()
                  .anyMatch(link -> link.cascades() && !link.interleaved());
      if (!rows.computeIfAbsent(old, RowWrite::delete).isDelete() && !mayHaveMoved) {
        descendants.cascade(old, false, delete).rows().stream()
            .filter(seen::add)
            .forEach(open::add);
      }
    }
  }

  private List<RowWrite> inOrder(Collection<RowWrite> rows) {
    return rows.stream()
        .sorted(
            Comparator.comparing(RowWrite::isDelete)
                .thenComparingInt(
                    row -> Plan.writeOrder(catalog, row.key().table(), row.isDelete())))
        .toList();
  }

  private static SourcePosition newer(SourcePosition a, SourcePosition b) {
    return PositionOrder.isNewer(a, b) ? a : b;
  }
}
