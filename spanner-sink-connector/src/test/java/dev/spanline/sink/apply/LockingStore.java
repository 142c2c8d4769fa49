package dev.spanline.sink.apply;

import static dev.spanline.sink.apply.MemoryStore.failure;

import com.google.cloud.spanner.ErrorCode;
import com.google.cloud.spanner.SpannerException;
import dev.spanline.common.spanner.Link;
import dev.spanline.common.spanner.Table;
import dev.spanline.common.spanner.UniqueIndex;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.RowWrite;
import dev.spanline.sink.order.ShadowRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Spanner's locking over a {@link MemoryStore}. Reads lock keys, present or not; commits lock what
 * they write. A conflict makes one side wait or takes all the other's locks, which that one learns
 * only at its next call. Any call may abort or crash its caller, and a commit may fail without
 * saying whether it happened, or happen after its caller has moved on.
 */
final class LockingStore implements Store {
  /** The writer's process has died. */
  static final class Crash extends RuntimeException {}

  /** Takes a step out of the protocol by making its call do nothing. */
  enum Mutant {
    NONE,
    NO_DATA_ROW_LOCK,
    NO_RECHECK
  }

  private record ChildrenOf(RowKey parent) {}

  private final MemoryStore memory;
  private final Scheduler scheduler;
  private final Random random;
  private final Mutant mutant;
  private final List<Locking> open = new ArrayList<>();
  private int faultsLeft = 4;

  LockingStore(MemoryStore memory, Scheduler scheduler, Random random, Mutant mutant) {
    this.memory = memory;
    this.scheduler = scheduler;
    this.random = random;
    this.mutant = mutant;
  }

  @Override
  public Transaction begin() {
    Locking transaction = new Locking();
    open.add(transaction);
    return transaction;
  }

  private boolean fault(int oneIn) {
    return random.nextInt(oneIn) == 0 && faultsLeft-- > 0;
  }

  private final class Locking implements Transaction {
    private final Map<Object, Lock> held = new HashMap<>();
    private final Map<RowKey, ShadowRow> shadowsRead = new HashMap<>();
    private boolean commitUnderWay;

    @Override
    public Map<RowKey, ShadowRow> readShadows(Collection<RowKey> keys, Lock lock) {
      if (keys.isEmpty()) {
        return Map.of();
      }
      // Only the re-check is given a set, of all that was read.
      if (mutant == Mutant.NO_RECHECK && keys instanceof Set) {
        return shadowsRead;
      }
      call(keys, lock);
      Map<RowKey, ShadowRow> found = memory.readShadows(keys, lock);
      shadowsRead.putAll(found);
      return found;
    }

    @Override
    public Set<RowKey> readKeys(Collection<RowKey> keys, Lock lock) {
      if (lock == Lock.SHARED) {
        call(keys, lock);
      } else if (mutant != Mutant.NO_DATA_ROW_LOCK) {
        call(keys.stream().flatMap(key -> keyAndRanges(key).stream()).toList(), lock);
      }
      return memory.readKeys(keys, lock);
    }

    @Override
    public void readChildren(
        Link link, Collection<RowKey> parents, BiConsumer<RowKey, RowKey> found) {
      call(parents.stream().map(ChildrenOf::new).toList(), Lock.SHARED);
      memory.readChildren(link, parents, found);
    }

    @Override
    public void readHolders(
        Table table,
        UniqueIndex index,
        Collection<RowKey> values,
        BiConsumer<RowKey, RowKey> found) {
      memory.readHolders(table, index, values, found);
    }

    @Override
    public void probe(Table table) {
      memory.probe(table);
    }

    @Override
    public void probeShadow(Table table) {
      memory.probeShadow(table);
    }

    @Override
    public void commit(List<RowWrite> rows, Map<RowKey, ShadowRow> shadows) {
      if (!fault(12)) {
        write(rows, shadows);
        return;
      }
      commitUnderWay = true;
      scheduler.spawn(
          () -> {
            try {
              write(rows, shadows);
            } catch (SpannerException | Crash e) {
              open.remove(this);
            }
          });
      scheduler.step();
      throw failure(ErrorCode.DEADLINE_EXCEEDED, "The outcome is unknown.");
    }

    @Override
    public void close() {
      if (!commitUnderWay) {
        open.remove(this);
      }
    }

    private void write(List<RowWrite> rows, Map<RowKey, ShadowRow> shadows) {
      List<Object> written = new ArrayList<>(shadows.keySet());
      rows.forEach(row -> written.addAll(keyAndRanges(row.key())));
      call(written, Lock.EXCLUSIVE);
      memory.commit(rows, shadows);
      open.remove(this);
    }

    private void call(Collection<?> names, Lock lock) {
      scheduler.step();
      if (fault(25)) {
        open.remove(this);
        if (random.nextBoolean()) {
          throw new Crash();
        }
      }
      checkAlive();
      for (Object name : names) {
        acquire(name, lock);
      }
    }

    private void acquire(Object name, Lock lock) {
      for (Locking holder = rival(name, lock); holder != null; holder = rival(name, lock)) {
        if (random.nextInt(3) == 0) {
          open.remove(holder);
        } else {
          scheduler.pause();
          checkAlive();
        }
      }
      held.merge(name, lock, (had, wanted) -> had == Lock.EXCLUSIVE ? had : wanted);
    }

    private Locking rival(Object name, Lock lock) {
      return open.stream()
          .filter(other -> other != this && other.held.containsKey(name))
          .filter(other -> lock == Lock.EXCLUSIVE || other.held.get(name) == Lock.EXCLUSIVE)
          .findFirst()
          .orElse(null);
    }

    private void checkAlive() {
      if (!open.contains(this)) {
        throw failure(ErrorCode.ABORTED, "The transaction lost its locks.");
      }
    }
  }

  /** An exclusive lock on a key conflicts with a read of any range that holds the key. */
  private static List<Object> keyAndRanges(RowKey key) {
    List<Object> names = new ArrayList<>(List.of(key));
    for (Link link : Shop.CATALOG.parentsOf(key.table())) {
      names.add(new ChildrenOf(RowKey.parent(link, key::valueOf)));
    }
    return names;
  }
}
