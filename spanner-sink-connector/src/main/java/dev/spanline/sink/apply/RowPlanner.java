package dev.spanline.sink.apply;

import static dev.spanline.sink.order.PositionOrder.outlives;

import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Link;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.order.Effect;
import dev.spanline.sink.order.Role;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowChange.Operation;
import dev.spanline.sink.order.RowFold;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.ShadowRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Plans changes that touch only their own rows: all but the deletes that cascade. */
record RowPlanner(Catalog catalog) implements Planner {
  @Override
  public Plan plan(List<Submission> batch, Reads reads, boolean checkDependencies) {
    reads.loadOwn(batch);
    List<List<RowKey>> ancestors = batch.stream().map(one -> ancestors(one.change())).toList();
    reads.loadRelatives(ancestors.stream().flatMap(List::stream).toList());
    reads.loadRelatives(
        batch.stream().map(one -> marker(one.change())).filter(Objects::nonNull).toList());
    // Data rows are read second. Otherwise a parent inserted between the two reads would have a
    // shadow row and no data row, and so look deleted.
    Dependencies dependencies =
        new Dependencies(catalog, checkDependencies ? batch : List.of(), reads);
    Map<RowKey, RowFold> folds = new LinkedHashMap<>();
    Map<Submission, Verdict> verdicts = new HashMap<>(2 * batch.size());
    for (int i = 0; i < batch.size(); i++) {
      Submission one = batch.get(i);
      RowChange change = one.change();
      RowFold fold = folds.computeIfAbsent(one.key(), key -> new RowFold(key, reads.shadowOf(key)));
      Verdict verdict = dependencies.obstacle(one);
      if (wasDeletedWithAncestor(change.position(), ancestors.get(i), reads, dependencies)) {
        deleteWithAncestor(change, fold);
        verdict = new Verdict.Done(Effect.STALE);
      } else if (wasReplacedBySnapshot(change, reads)) {
        verdict = new Verdict.Done(Effect.STALE);
      }
      verdicts.put(one, verdict == null ? new Verdict.Done(fold.add(change)) : verdict);
    }
    return Plan.of(catalog, folds, List.of(), verdicts);
  }

  private static @Nullable RowKey marker(RowChange change) {
    return change.role() instanceof Role.Keyless keyless ? keyless.marker(change) : null;
  }

  private static boolean wasReplacedBySnapshot(RowChange change, Reads reads) {
    RowKey marker = marker(change);
    ShadowRow snapshot = marker == null ? null : reads.shadowOf(marker);
    return snapshot != null && SnapshotSweep.replaces(snapshot.latest(), change.position());
  }

  /** The row may still exist, if this is the change that moved it under the deleted parent. */
  private void deleteWithAncestor(RowChange change, RowFold fold) {
    if (!catalog.cascadesFrom(change.table())) {
      fold.add(new RowChange(change.table(), Operation.DELETE, change.values(), change.position()));
    }
  }

  private static boolean wasDeletedWithAncestor(
      SourcePosition position, List<RowKey> ancestors, Reads reads, Dependencies dependencies) {
    for (RowKey ancestor : ancestors) {
      ShadowRow shadow = reads.shadowOf(ancestor);
      if (shadow == null) {
        continue;
      }
      // The Dataflow template does not record that an event was a delete. But if the ancestor has
      // a shadow row and no data row, it was deleted no earlier than that shadow row's position.
      SourcePosition delete = dependencies.isMissing(ancestor) ? shadow.latest() : shadow.cleared();
      if (delete != null && !outlives(position, delete)) {
        return true;
      }
    }
    return false;
  }

  /** The rows whose delete would remove this one, as far as the change itself names them. */
  List<RowKey> ancestors(RowChange change) {
    if (change.isDelete() || catalog.parentsOf(change.table()).isEmpty()) {
      return List.of();
    }
    List<RowKey> found = new ArrayList<>();
    addAncestors(change.table(), column -> change.values()[column.index()], found);
    return found;
  }

  private void addAncestors(
      Table table, Function<Column, @Nullable Value> row, List<RowKey> found) {
    for (Link link : catalog.parentsOf(table)) {
      RowKey parent = link.cascades() ? RowKey.parent(link, row) : null;
      if (parent != null && !found.contains(parent)) {
        found.add(parent);
        addAncestors(parent.table(), parent::valueOf, found);
      }
    }
  }
}
