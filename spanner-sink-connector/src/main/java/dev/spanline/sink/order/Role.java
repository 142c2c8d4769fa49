package dev.spanline.sink.order;

import static java.util.Objects.requireNonNull;

import com.google.cloud.spanner.Value;

/** What is special about the key of a change. */
public sealed interface Role {
  Role ORDINARY = new Ordinary();
  Role FORMER_KEY = new FormerKey();

  /** The key is the source's. */
  record Ordinary() implements Role {}

  /** It deletes the row that an earlier release wrote for this key, which it misread. */
  record FormerKey() implements Role {}

  /**
   * The sink made the key up for one of Debezium's rows, so a new snapshot cannot overwrite the old
   * rows and has to replace them.
   *
   * @param idColumn holds the made-up key
   * @param markerId names the shadow row that holds the position of the table's newest snapshot
   * @param replacesTable whether the row belongs to a snapshot of the whole table
   */
  record Keyless(String idColumn, Value markerId, boolean replacesTable) implements Role {
    /** The key of the marker for this change's rows. */
    public RowKey marker(RowChange change) {
      return new RowKey(
          change.table(),
          change.table().key().stream()
              .map(
                  column ->
                      column.name().equals(idColumn)
                          ? markerId
                          : requireNonNull(change.values()[column.index()]))
              .toArray(Value[]::new));
    }
  }
}
