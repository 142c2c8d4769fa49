package dev.spanline.sink.apply;

import dev.spanline.common.spanner.Link;
import dev.spanline.common.spanner.Table;
import dev.spanline.common.spanner.UniqueIndex;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.RowWrite;
import dev.spanline.sink.order.ShadowRow;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** A database with locking transactions. Failures are SpannerExceptions. */
@FunctionalInterface
public interface Store {
  /** Costs nothing until the transaction is used. */
  Transaction begin();

  /** What a read holds on its keys, present or not, until the transaction ends. */
  enum Lock {
    SHARED,
    EXCLUSIVE
  }

  /** Keys are always those of the target's tables. Closing rolls back what was not committed. */
  interface Transaction extends AutoCloseable {
    Map<RowKey, ShadowRow> readShadows(Collection<RowKey> keys, Lock lock);

    /** Those of the keys that have a data row. */
    Set<RowKey> readKeys(Collection<RowKey> keys, Lock lock);

    /** Gives each data row that refers to one of the parents, and that parent. */
    void readChildren(Link link, Collection<RowKey> parents, BiConsumer<RowKey, RowKey> found);

    /** Gives each data row that has one of the values in the index, and that value. */
    void readHolders(
        Table table,
        UniqueIndex index,
        Collection<RowKey> values,
        BiConsumer<RowKey, RowKey> found);

    /** Reads and writes the table without naming a row, so that no row can be at fault. */
    void probe(Table table);

    /** The same for the table's shadow table. */
    void probeShadow(Table table);

    void commit(List<RowWrite> rows, Map<RowKey, ShadowRow> shadows);

    @Override
    void close();
  }
}
