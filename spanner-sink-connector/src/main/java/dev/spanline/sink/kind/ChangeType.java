package dev.spanline.sink.kind;

/**
 * What an event does to its row. Its rank orders the events of one key that share a log position. A
 * statement vacates a key before it fills it, as when it shifts keys or replaces a row, and inserts
 * a row before it updates it.
 */
public enum ChangeType {
  /** DELETE and UPDATE-DELETE. */
  DELETE(0),
  /** INSERT, a snapshot row, and an event with no change type. */
  INSERT(1),
  /** UPDATE and UPDATE-INSERT. */
  UPDATE(2);

  private final int rank;

  ChangeType(int rank) {
    this.rank = rank;
  }

  /** Stored in shadow rows. */
  int rank() {
    return rank;
  }
}
