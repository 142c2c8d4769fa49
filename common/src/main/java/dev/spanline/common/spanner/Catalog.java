package dev.spanline.common.spanner;

import static java.util.stream.Collectors.groupingBy;

import com.google.cloud.spanner.Dialect;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tables of one database at one moment, and how they depend on each other. Immutable. */
public final class Catalog {
  private final Dialect dialect;
  private final List<Table> tables;
  private final NameLookup<Table> byName;
  private final Map<Table, List<Link>> toParents;
  private final Map<Table, List<Link>> toChildren;
  private final Map<Table, Integer> depths = new HashMap<>();

  public Catalog(Dialect dialect, List<Table> tables, List<Link> links) {
    this.dialect = dialect;
    this.tables = List.copyOf(tables);
    this.byName = new NameLookup<>(tables, Table::name);
    this.toParents = links.stream().collect(groupingBy(Link::child));
    this.toChildren = links.stream().collect(groupingBy(Link::parent));
    tables.forEach(this::measureDepth);
  }

  public Dialect dialect() {
    return dialect;
  }

  public List<Table> tables() {
    return tables;
  }

  /** The table named {@code t} or {@code s.t}, ignoring case unless that is ambiguous. */
  public @Nullable Table table(String name) {
    return byName.find(name);
  }

  public List<Link> parentsOf(Table child) {
    return toParents.getOrDefault(child, List.of());
  }

  public List<Link> childrenOf(Table parent) {
    return toChildren.getOrDefault(parent, List.of());
  }

  /** Whether deleting a row of this table can delete other rows. */
  public boolean cascadesFrom(Table parent) {
    return childrenOf(parent).stream().anyMatch(Link::cascades);
  }

  /** Whether the parent's table depends on the child's in turn, so that rows can form a ring. */
  public boolean isCircular(Link link) {
    Set<Table> above = new HashSet<>();
    Deque<Table> open = new ArrayDeque<>(List.of(link.parent()));
    while (!open.isEmpty()) {
      Table table = open.pop();
      if (above.add(table)) {
        parentsOf(table).forEach(next -> open.push(next.parent()));
      }
    }
    return above.contains(link.child());
  }

  /** Greater for a child than for its parents, except around a cycle of foreign keys. */
  public int depth(Table table) {
    return depths.getOrDefault(table, 0);
  }

  private int measureDepth(Table table) {
    Integer known = depths.putIfAbsent(table, 0);
    if (known != null) {
      return known;
    }
    int depth = 0;
    for (Link link : parentsOf(table)) {
      depth = Math.max(depth, measureDepth(link.parent()) + 1);
    }
    depths.put(table, depth);
    return depth;
  }
}
