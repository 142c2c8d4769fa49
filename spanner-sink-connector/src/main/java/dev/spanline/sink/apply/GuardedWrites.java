package dev.spanline.sink.apply;

import com.google.cloud.spanner.SpannerException;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Link;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.RowWrite;
import dev.spanline.sink.order.ShadowRow;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Writes rows that come from no event, as a repair does. A row is written only if its shadow row is
 * still as it was observed, and that stays as it is, so every later event still applies.
 */
public final class GuardedWrites {
  private static final int BATCH = 200;

  private final Protocol protocol;
  private final Catalog catalog;
  private final Map<RowKey, Optional<ShadowRow>> observed = new HashMap<>();

  public GuardedWrites(BatchWriter writer, Catalog catalog) {
    this.protocol = writer.protocol();
    this.catalog = catalog;
  }

  public void observe(Collection<RowKey> keys) {
    for (List<RowKey> some : Iterables.partition(keys, BATCH)) {
      commit(
          reads -> {
            reads.loadRelatives(some);
            some.forEach(key -> observed.put(key, Optional.ofNullable(reads.shadowOf(key))));
            return new Plan(List.of(), Map.of(), Map.of());
          });
    }
  }

  /** Skips the rows that have moved on. {@code problems} is told why Spanner refused a row. */
  public void write(List<RowWrite> rows, Consumer<String> problems) {
    Lists.partition(rows, BATCH).forEach(some -> attempt(some, problems));
  }

  private void attempt(List<RowWrite> rows, Consumer<String> problems) {
    try {
      commit(reads -> plan(rows, reads, problems));
    } catch (SpannerException e) {
      if (!EnumSet.of(BatchFailure.BLOCKED, BatchFailure.REFUSED, BatchFailure.UNEXPLAINED)
          .contains(BatchFailure.of(e))) {
        throw e;
      }
      if (rows.size() > 1) {
        Lists.partition(rows, (rows.size() + 1) / 2).forEach(half -> attempt(half, problems));
      } else {
        problems.accept(Explanation.cause(e, rows.get(0).key().table()));
      }
    }
  }

  private Plan plan(List<RowWrite> rows, Reads reads, Consumer<String> problems) {
    reads.loadToWrite(rows.stream().map(RowWrite::key).toList());
    // A child may be newer than what was observed, and must not go with its parent.
    Set<RowKey> parents = new HashSet<>();
    RowKey.byTable(rows.stream().filter(RowWrite::isDelete).map(RowWrite::key).toList())
        .forEach(
            (table, keys) ->
                catalog.childrenOf(table).stream()
                    .filter(Link::cascades)
                    .forEach(
                        link ->
                            reads
                                .data()
                                .readChildren(link, keys, (child, parent) -> parents.add(parent))));
    if (!parents.isEmpty()) {
      problems.accept(
          "A row to delete still has child rows. Repair their tables too, and run this again.");
    }
    return new Plan(
        rows.stream()
            .filter(row -> !parents.contains(row.key()))
            .filter(
                row ->
                    Optional.ofNullable(reads.shadowOf(row.key())).equals(observed.get(row.key())))
            .toList(),
        Map.of(),
        Map.of());
  }

  private void commit(Function<Reads, Plan> planner) {
    for (int failures = 1; ; failures++) {
      try {
        protocol.commit(planner);
        return;
      } catch (SpannerException e) {
        if (BatchFailure.of(e) != BatchFailure.ABORTED || failures == 100) {
          throw e;
        }
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10L * failures));
      }
    }
  }
}
