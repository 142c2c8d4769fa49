package dev.spanline.sink.apply;

import dev.spanline.sink.apply.Store.Lock;
import dev.spanline.sink.apply.Store.Transaction;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.ShadowRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one attempt's plan is made from. Each shadow row is read once, and remembered. */
final class Reads {
  private final Transaction data;
  private final Transaction shadow;
  private final Lock writeLock;
  private final Set<RowKey> asked = new LinkedHashSet<>();
  private final Map<RowKey, ShadowRow> found = new HashMap<>();

  Reads(Transaction data, Transaction shadow, Lock writeLock) {
    this.data = data;
    this.shadow = shadow;
    this.writeLock = writeLock;
  }

  Transaction data() {
    return data;
  }

  /** Reads the shadow rows that the batch may write. */
  void loadOwn(List<Submission> batch) {
    loadToWrite(batch.stream().map(Submission::key).toList());
  }

  void loadToWrite(Collection<RowKey> keys) {
    load(keys, writeLock);
  }

  /** Reads shadow rows that are only consulted. */
  void loadRelatives(Collection<RowKey> keys) {
    load(keys, Lock.SHARED);
  }

  /** Null if a key that was loaded has no shadow row. */
  @Nullable ShadowRow shadowOf(RowKey key) {
    return found.get(key);
  }

  /** Reads every shadow row again. It fails, or gives false, if a lock on any has been lost. */
  boolean locksStillHeld() {
    return shadow.readShadows(asked, Lock.SHARED).equals(found);
  }

  private void load(Collection<RowKey> keys, Lock lock) {
    List<RowKey> unread = new ArrayList<>(keys.size());
    for (RowKey key : keys) {
      if (asked.add(key)) {
        unread.add(key);
      }
    }
    found.putAll(shadow.readShadows(unread, lock));
  }
}
