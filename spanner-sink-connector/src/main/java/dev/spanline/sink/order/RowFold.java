package dev.spanline.sink.order;

import static dev.spanline.sink.order.PositionOrder.isNewer;
import static java.util.Objects.requireNonNull;

import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.Column;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.order.RowChange.Operation;
import dev.spanline.sink.order.RowWrite.MutationType;
import dev.spanline.sink.order.ShadowRow.Patches;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Folds one key's events, in any order, into one write and one shadow row. Each column ends with
 * the value of the newest event that carries it.
 */
public final class RowFold {
  private final RowKey key;
  private final @Nullable ShadowRow stored;
  private final Map<String, SourcePosition> patched = new HashMap<>();
  private @Nullable SourcePosition latest;
  private @Nullable SourcePosition base;
  private @Nullable SourcePosition cleared;
  private @Nullable Value @Nullable [] values;
  private boolean deleted;
  private boolean whole;
  private boolean changed;

  public RowFold(RowKey key, @Nullable ShadowRow stored) {
    this.key = key;
    this.stored = stored;
    if (stored != null) {
      Patches patches = stored.patches();
      latest = stored.latest();
      cleared = stored.cleared();
      base = patches == null ? latest : patches.base();
      patched.putAll(patches == null ? Map.of() : patches.columns());
    }
  }

  public Effect add(RowChange change) {
    SourcePosition position = change.position();
    if (base != null && !isNewer(position, base)) {
      return skipped(position);
    }
    boolean newest = latest == null || isNewer(position, latest);
    boolean wrote = !change.isDelete() && merge(change, newest);
    if (change.operation() != Operation.PARTIAL) {
      rebase(change, newest);
    }
    if (newest) {
      latest = position;
      changed = true;
      return Effect.APPLIED;
    }
    changed |= wrote;
    return wrote ? Effect.LATE : skipped(position);
  }

  /** Notes that a delete's cascade is carried out along with this fold's write. */
  public void clear(SourcePosition delete) {
    if (cleared == null || isNewer(delete, cleared)) {
      cleared = delete;
      changed = true;
    }
  }

  /**
   * Null if the data row stays as it is.
   *
   * @param replaceable whether the row can be deleted and recreated without harm to other rows
   */
  public @Nullable RowWrite write(boolean replaceable) {
    if (values == null) {
      return deleted ? RowWrite.delete(key) : null;
    }
    if (!whole) {
      return new RowWrite(key, MutationType.UPDATE, values);
    }
    return new RowWrite(
        key, deleted && replaceable ? MutationType.REPLACE : MutationType.INSERT_OR_UPDATE, values);
  }

  /** Null if the shadow row stays as it is. */
  public @Nullable ShadowRow shadow() {
    if (!changed) {
      return null;
    }
    SourcePosition newest = requireNonNull(latest);
    Patches patches = newest.equals(base) ? null : new Patches(base, Map.copyOf(patched));
    return new ShadowRow(newest, cleared, patches);
  }

  private void rebase(RowChange change, boolean newest) {
    SourcePosition position = change.position();
    base = position;
    patched.values().removeIf(patch -> !isNewer(patch, position));
    if (change.operation() == Operation.UPSERT) {
      // Only an event newer than the shadow row keeps all its columns, and so may create the row.
      whole |= stored == null || isNewer(position, stored.latest());
    } else if (newest) {
      deleted = true;
      whole = false;
      values = null;
    }
  }

  /** Takes the columns that no newer event has set, and says whether there were any. */
  private boolean merge(RowChange change, boolean newest) {
    boolean partial = change.operation() == Operation.PARTIAL;
    if (values == null && !partial && patched.isEmpty()) {
      values = change.values();
      return true;
    }
    @Nullable Value[] merged = values == null ? new Value[change.values().length] : values.clone();
    boolean wrote = false;
    for (Column column : key.table().columns()) {
      Value value = change.values()[column.index()];
      SourcePosition setAt = patched.get(column.name());
      if (value != null && (setAt == null || isNewer(change.position(), setAt))) {
        merged[column.index()] = value;
        boolean outsideKey = key.valueOf(column) == null;
        wrote |= outsideKey;
        if (partial && outsideKey) {
          patched.put(column.name(), change.position());
        }
      }
    }
    // The newest event is written even if it sets no column, so that a missing row is noticed.
    if (wrote || newest || !partial) {
      values = merged;
    }
    return wrote;
  }

  private Effect skipped(SourcePosition position) {
    if (latest != null && PositionOrder.areTied(position, latest)) {
      return Effect.TIED;
    }
    return latest != null && PositionOrder.isClearlyLater(position, latest)
        ? Effect.OVERRULED
        : Effect.STALE;
  }
}
