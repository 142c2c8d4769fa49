package dev.spanline.sink.apply;

import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Link;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.order.PositionOrder;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.ShadowRow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows that deleting some roots would cascade to, read level by level. */
final class Descendants {
  static final int MAX_ROWS = 200_000;

  /** The roots have more than {@link #MAX_ROWS} descendants. */
  static final class TooManyException extends RuntimeException {}

  /**
   * What one delete means below its root.
   *
   * @param rows those to delete beside the root; their own descendants go with them
   * @param newerRow a row newer than the delete that would be removed; if set, do nothing
   */
  record Cascade(List<RowKey> rows, @Nullable RowKey newerRow) {}

  private record ChildRow(RowKey key, boolean interleaved) {}

  private record Visit(RowKey key, boolean removed) {}

  private final Reads reads;
  private final Map<RowKey, List<ChildRow>> children = new HashMap<>();
  private final Set<RowKey> known = new HashSet<>();

  Descendants(Catalog catalog, List<RowKey> roots, Reads reads) {
    this.reads = reads;
    List<RowKey> level = roots.stream().distinct().toList();
    known.addAll(level);
    while (!level.isEmpty()) {
      List<RowKey> next = new ArrayList<>();
      RowKey.byTable(level)
          .forEach(
              (table, parents) ->
                  catalog.childrenOf(table).stream()
                      .filter(Link::cascades)
                      .forEach(link -> read(link, parents, next)));
      reads.loadRelatives(next);
      level = next;
    }
  }

  boolean hasChildren(RowKey root) {
    return children.containsKey(root);
  }

  /** A delete removes its own row unless a newer event has brought that back. */
  Cascade cascadeOf(Submission delete) {
    SourcePosition position = delete.change().position();
    ShadowRow stored = reads.shadowOf(delete.key());
    boolean removesRoot = stored == null || PositionOrder.isNewer(position, stored.latest());
    return cascade(delete.key(), removesRoot, position);
  }

  Cascade cascade(RowKey root, boolean removesRoot, SourcePosition delete) {
    List<RowKey> rows = new ArrayList<>();
    Set<Visit> seen = new HashSet<>();
    Deque<Visit> open = new ArrayDeque<>(List.of(new Visit(root, removesRoot)));
    while (!open.isEmpty()) {
      Visit parent = open.pop();
      for (ChildRow child : children.getOrDefault(parent.key(), List.of())) {
        boolean older = isOlder(child.key(), delete);
        if (parent.removed() && !older) {
          return new Cascade(List.of(), child.key());
        }
        if (older && !parent.removed()) {
          rows.add(child.key());
        }
        // A newer row on a foreign key may have moved here since, with children of any age.
        Visit visit = new Visit(child.key(), older);
        if ((older || child.interleaved()) && seen.add(visit)) {
          open.push(visit);
        }
      }
    }
    return new Cascade(rows, null);
  }

  /** A row without a shadow row was loaded before the events began. */
  private boolean isOlder(RowKey row, SourcePosition delete) {
    ShadowRow shadow = reads.shadowOf(row);
    return shadow == null || !PositionOrder.outlives(shadow.latest(), delete);
  }

  private void read(Link link, List<RowKey> parents, List<RowKey> unexplored) {
    reads
        .data()
        .readChildren(
            link,
            parents,
            (child, parent) -> {
              children
                  .computeIfAbsent(parent, unused -> new ArrayList<>())
                  .add(new ChildRow(child, link.interleaved()));
              if (known.add(child)) {
                unexplored.add(child);
              }
              if (known.size() > MAX_ROWS) {
                throw new TooManyException();
              }
            });
  }
}
