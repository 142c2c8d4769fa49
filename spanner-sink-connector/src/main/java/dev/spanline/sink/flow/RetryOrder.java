package dev.spanline.sink.flow;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import com.google.common.collect.Lists;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.order.RowKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The order in which waiting changes have the best chance: each after the one that it needs. */
final class RetryOrder {
  /** Close to the source's order. Unlike {@code PositionOrder} it is total, so it can sort. */
  static final Comparator<PendingChange> BY_POSITION =
      comparing(
          pending -> pending.change().position(),
          comparingLong(SourcePosition::millis)
              .thenComparing(RetryOrder::file)
              .thenComparingLong(SourcePosition::offset)
              .thenComparingLong(SourcePosition::sequence)
              .thenComparingInt(SourcePosition::rank));

  private RetryOrder() {}

  /**
   * Keeps the given order, but moves a row's changes in front of the first one that waits for them.
   * That orders a backfill, whose positions are equal, and puts the rows of a ring side by side.
   */
  static List<PendingChange> of(Collection<PendingChange> waiting) {
    Map<RowKey, List<PendingChange>> unplaced = new HashMap<>();
    for (PendingChange pending : waiting) {
      unplaced
          .computeIfAbsent(RowKey.of(pending.change()), unused -> new ArrayList<>())
          .add(pending);
    }
    Set<PendingChange> ordered = new LinkedHashSet<>();
    // A chain can be far longer than the call stack is deep.
    Deque<PendingChange> path = new ArrayDeque<>();
    for (PendingChange start : waiting) {
      path.push(start);
      while (!path.isEmpty()) {
        RowKey row = path.getFirst().waitsFor();
        List<PendingChange> needed = row == null ? null : unplaced.remove(row);
        if (needed == null) {
          ordered.add(path.pop());
        } else {
          Lists.reverse(needed).forEach(path::push);
        }
      }
    }
    return List.copyOf(ordered);
  }

  /** Only MySQL's offsets start again in each file. */
  private static String file(SourcePosition position) {
    return switch (position.kind()) {
      case DATASTREAM_MYSQL, DEBEZIUM_MYSQL, DEBEZIUM_MARIADB -> position.log();
      case DATASTREAM_POSTGRESQL,
          DATASTREAM_ORACLE,
          DEBEZIUM_POSTGRESQL,
          DEBEZIUM_SPANNER,
          SPANNER ->
          "";
    };
  }
}
