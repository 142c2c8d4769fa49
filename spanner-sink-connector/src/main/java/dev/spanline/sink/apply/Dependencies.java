package dev.spanline.sink.apply;

import static java.util.stream.Collectors.toCollection;

import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Link;
import dev.spanline.common.spanner.Table;
import dev.spanline.common.spanner.UniqueIndex;
import dev.spanline.sink.apply.Store.Lock;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowChange.Operation;
import dev.spanline.sink.order.RowFold;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.RowWrite;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds, with a read per related table or unique index, the changes that must wait for a parent,
 * for children to go or for a unique value. Spanner would reject them too, but finding them by
 * splitting the batch costs a commit each, and separates changes that can only succeed together.
 */
final class Dependencies {
  private record Exists(RowKey row) {}

  private record Leaves(RowKey child) {}

  private record Vacated(UniqueIndex index, RowKey value) {}

  private final Catalog catalog;
  private final Reads reads;
  private final Map<RowKey, List<Submission>> effective = new LinkedHashMap<>();
  private final Needs needs = new Needs();
  private final Set<RowKey> missing = new HashSet<>();
  private final Map<Submission, Verdict> blocked;

  /** The batch's own shadow rows must have been loaded. */
  Dependencies(Catalog catalog, List<Submission> batch, Reads reads) {
    this.catalog = catalog;
    this.reads = reads;
    for (Submission one : batch) {
      if (foldOf(one.key()).add(one.change()).changesRow()) {
        effective.computeIfAbsent(one.key(), unused -> new ArrayList<>()).add(one);
      }
    }

    needRows();
    RowKey.byTable(effective.keySet())
        .forEach(
            (table, rows) -> {
              needChildrenGone(table, rows);
              table.uniqueIndexes().forEach(index -> needValues(table, index, rows));
            });
    this.blocked = needs.blocked();
  }

  /** Null if nothing is known to be in the way. */
  @Nullable Verdict obstacle(Submission submission) {
    return blocked.get(submission);
  }

  /** Whether the row was looked for and does not exist. */
  boolean isMissing(RowKey key) {
    return missing.contains(key);
  }

  private void needRows() {
    record Wanted(Submission by, RowKey row, @Nullable Link link) {}
    List<Wanted> wanted = new ArrayList<>();
    for (Submission one : effective.values().stream().flatMap(List::stream).toList()) {
      RowChange change = one.change();
      if (is(one, Operation.DELETE)) {
        continue;
      }
      for (Link link : catalog.parentsOf(change.table())) {
        RowKey parent = RowKey.parent(link, column -> change.values()[column.index()]);
        if (parent != null) {
          wanted.add(new Wanted(one, parent, link));
        }
      }
      if (is(one, Operation.PARTIAL)) {
        wanted.add(new Wanted(one, one.key(), null));
      }
    }
    Set<RowKey> rows = wanted.stream().map(Wanted::row).collect(toCollection(LinkedHashSet::new));
    missing.addAll(rows);
    missing.removeAll(reads.data().readKeys(rows, Lock.SHARED));
    for (Wanted one : wanted) {
      RowKey row = one.row();
      if (missing.contains(row)) {
        needs.add(
            one.by(),
            waitingFor(row, one.link()),
            new Exists(row),
            changesOf(row).filter(provider -> is(provider, Operation.UPSERT)));
      }
    }
  }

  private Verdict waitingFor(RowKey row, @Nullable Link link) {
    if (link == null) {
      return new Verdict.Waiting(
          "It carries only some columns of a row that table " + row.table() + " lacks.");
    }
    return new Verdict.Waiting(
        "Its row in table " + link.child() + " has no parent row in table " + link.parent() + ".",
        catalog.isCircular(link),
        row);
  }

  private void needChildrenGone(Table table, List<RowKey> rows) {
    List<RowKey> deleted = rows.stream().filter(row -> deletesOf(row).count() > 0).toList();
    for (Link link : catalog.childrenOf(table)) {
      if (link.cascades() || deleted.isEmpty()) {
        continue;
      }
      String cause =
          "It deletes a row of table %s that still has child rows in table %s."
              .formatted(link.parent(), link.child());
      boolean circular = catalog.isCircular(link);
      BiConsumer<RowKey, RowKey> found =
          (child, parent) -> {
            Verdict waiting = new Verdict.Waiting(cause, circular, child);
            for (Submission delete : deletesOf(parent).toList()) {
              if (effective.containsKey(child)) {
                needs.add(delete, waiting, new Leaves(child), changesOf(child));
              } else {
                // No change in the batch touches this child, so the delete must wait.
                needs.block(delete, waiting);
              }
            }
          };
      reads.data().readChildren(link, deleted, found);
    }
  }

  /** A row's changes fold into one write, so only its final value needs to be free. */
  private void needValues(Table table, UniqueIndex index, List<RowKey> rows) {
    Map<RowKey, List<Submission>> claims = new LinkedHashMap<>();
    for (RowKey row : rows) {
      RowFold fold = foldOf(row);
      changesOf(row).forEach(one -> fold.add(one.change()));
      RowWrite write = fold.write(false);
      RowKey value =
          write == null || write.isDelete() ? null : valueIn(table, index, write.values());
      if (value != null) {
        changesOf(row)
            .filter(one -> sets(one, index, value))
            .forEach(claims.computeIfAbsent(value, unused -> new ArrayList<>())::add);
      }
    }
    String cause =
        "Another row of table %s holds its value in unique index %s."
            .formatted(table, index.name());
    BiConsumer<RowKey, RowKey> found =
        (holder, value) -> {
          for (Submission one : claims.getOrDefault(value, List.of())) {
            if (!one.key().equals(holder)) {
              needs.add(
                  one,
                  new Verdict.Waiting(cause, true, holder),
                  new Vacated(index, value),
                  changesOf(holder).filter(provider -> !sets(provider, index, value)));
            }
          }
        };
    reads.data().readHolders(table, index, claims.keySet(), found);
  }

  private static boolean sets(Submission one, UniqueIndex index, RowKey value) {
    return !is(one, Operation.DELETE)
        && value.equals(valueIn(value.table(), index, one.change().values()));
  }

  /** Null if a column is not known, or is NULL, which an index may leave out. */
  private static @Nullable RowKey valueIn(Table table, UniqueIndex index, @Nullable Value[] row) {
    Value[] values = new Value[index.columns().size()];
    for (int place = 0; place < values.length; place++) {
      Value value = row[index.columns().get(place).index()];
      if (value == null || value.isNull()) {
        return null;
      }
      values[place] = value;
    }
    return new RowKey(table, values);
  }

  private RowFold foldOf(RowKey row) {
    return new RowFold(row, reads.shadowOf(row));
  }

  private Stream<Submission> changesOf(RowKey row) {
    return effective.getOrDefault(row, List.of()).stream();
  }

  private Stream<Submission> deletesOf(RowKey row) {
    return changesOf(row).filter(one -> is(one, Operation.DELETE));
  }

  private static boolean is(Submission one, Operation operation) {
    return one.change().operation() == operation;
  }
}
