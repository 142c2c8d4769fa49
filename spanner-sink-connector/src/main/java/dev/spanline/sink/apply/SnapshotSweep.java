package dev.spanline.sink.apply;

import static java.util.Objects.requireNonNull;

import com.google.cloud.spanner.Value;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.kind.Emission;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.order.Effect;
import dev.spanline.sink.order.PositionOrder;
import dev.spanline.sink.order.Role;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowChange.Operation;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.ShadowRow;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a new snapshot replace the rows of a table without a key, which it would otherwise double.
 *
 * <p>Before the snapshot's first row is written, a marker among the shadow rows takes its position,
 * and every older row from the same source table is deleted. {@link RowPlanner} then skips the
 * events that are older than the marker, whichever task has them.
 */
public final class SnapshotSweep {
  public static final int PAGE = 2000;
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotSweep.class);

  private record Snapshot(String table, Role.Keyless role, long millis) {}

  private final Target writer;
  private final BiFunction<Table, @Nullable RowKey, Map<RowKey, ShadowRow>> shadowsAfter;
  private final Cache<Snapshot, Boolean> swept =
      CacheBuilder.newBuilder().maximumSize(10_000).build();

  /** {@code shadowsAfter} gives the page of shadow rows that follows a key, or the first page. */
  public SnapshotSweep(
      Target writer, BiFunction<Table, @Nullable RowKey, Map<RowKey, ShadowRow>> shadowsAfter) {
    this.writer = writer;
    this.shadowsAfter = shadowsAfter;
  }

  /** Whether the snapshot read this event's row again, or found it gone. */
  static boolean replaces(SourcePosition snapshot, SourcePosition event) {
    return !(event.snapshot() && event.millis() == snapshot.millis())
        && PositionOrder.isNewer(snapshot, event);
  }

  /** Where a sweep fails, its verdict goes to the snapshot's rows. */
  public void before(Catalog catalog, List<Submission> batch) {
    Map<Snapshot, Verdict> verdicts = new HashMap<>();
    for (Submission one : batch) {
      RowChange row = one.change();
      if (one.verdict() == null
          && row.role() instanceof Role.Keyless role
          && role.replacesTable()) {
        Snapshot snapshot = new Snapshot(row.table().name(), role, row.position().millis());
        if (swept.getIfPresent(snapshot) == null) {
          Verdict verdict = verdicts.computeIfAbsent(snapshot, unused -> sweep(catalog, row, role));
          if (verdict instanceof Verdict.Done) {
            swept.put(snapshot, true);
          } else {
            one.decide(verdict);
          }
        }
      }
    }
  }

  private Verdict sweep(Catalog catalog, RowChange first, Role.Keyless role) {
    Table table = first.table();
    RowKey marker = role.marker(first);
    SourcePosition snapshot = first.position().asDelete();
    if (table.key().size() == 1
        && pages(table)
            .flatMap(page -> page.values().stream())
            .map(ShadowRow::latest)
            .anyMatch(at -> at.emission() == null && replaces(snapshot, at))) {
      return ofUnknownOrigin(table);
    }
    Verdict verdict = delete(catalog, List.of(marker), snapshot);
    long removed = 0;
    for (Iterator<Map<RowKey, ShadowRow>> pages = pages(table).iterator();
        verdict instanceof Verdict.Done && pages.hasNext(); ) {
      List<RowKey> old =
          pages.next().entrySet().stream()
              .filter(
                  row ->
                      isInShard(row.getKey(), marker, role)
                          && isSwept(row.getValue().latest(), snapshot))
              .map(Map.Entry::getKey)
              .toList();
      verdict = delete(catalog, old, snapshot);
      removed += old.size();
    }
    if (removed > 0) {
      LOG.warn(
          "A new snapshot replaces {} rows of table {}, which has no key at the source.",
          removed,
          table);
    }
    return verdict;
  }

  private Stream<Map<RowKey, ShadowRow>> pages(Table table) {
    return Stream.iterate(
        shadowsAfter.apply(table, null),
        page -> !page.isEmpty(),
        page -> shadowsAfter.apply(table, Iterables.getLast(page.keySet())));
  }

  private static boolean isSwept(SourcePosition row, SourcePosition snapshot) {
    Emission sent = row.emission();
    return !row.isDelete()
        && replaces(snapshot, row)
        && (sent == null || sent.origin() == requireNonNull(snapshot.emission()).origin());
  }

  private static boolean isInShard(RowKey row, RowKey marker, Role.Keyless role) {
    return row.table().key().stream()
        .allMatch(
            column ->
                column.name().equals(role.idColumn())
                    || Objects.equals(row.valueOf(column), marker.valueOf(column)));
  }

  private Verdict delete(Catalog catalog, List<RowKey> keys, SourcePosition position) {
    List<Submission> deletes =
        keys.stream()
            .map(
                key ->
                    new Submission(
                        new RowChange(
                            key.table(),
                            Operation.DELETE,
                            key.table().columns().stream().map(key::valueOf).toArray(Value[]::new),
                            position)))
            .toList();
    writer.write(catalog, deletes, false);
    return deletes.stream()
        .map(one -> requireNonNull(one.verdict()))
        .filter(verdict -> !(verdict instanceof Verdict.Done))
        .findFirst()
        .orElse(new Verdict.Done(Effect.APPLIED));
  }

  private static Verdict ofUnknownOrigin(Table table) {
    return new Verdict.Refused(
        ("It belongs to a new snapshot of a table without a key, and would double the rows that"
                + " release 0.1.0 wrote to %s. Those do not say which source table they came from.")
            .formatted(table),
        "Empty the table and its shadow table, then snapshot all its sources again.");
  }
}
