package dev.spanline.source.complete;

import static java.util.Objects.requireNonNull;

import dev.spanline.common.change.Envelope;
import dev.spanline.source.publish.DecodedChange;
import dev.spanline.source.publish.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works out what one row's partial updates left alone, from a read at each end of a run of commits.
 * It plays the row's changes forwards from the first read and backwards from the last, and takes a
 * value only if both ways give it. Anything that the stream does not show, such as a column that
 * was dropped and added again, makes them differ.
 *
 * <p>For example, a row is (a=1, b=1) at time 10. Updates set a=2 at 11, b=2 at 12 and a=3 at 13,
 * and the row is (3, 2) at 13. The first update left b alone. Forwards b is 1 there, from the first
 * read. Backwards it is 1 too, from the old value in the update at 12. So the row was (2, 1).
 */
final class KeyReplay {
  /** A change of the row, at its commit. */
  record Step(DecodedChange change, long time) {}

  /** What a read at some time found; null if it did not find the row. */
  record Anchor(long time, @Nullable Row row) {}

  private KeyReplay() {}

  /**
   * For each step, a row to take its missing {@code slots} from, or null if one is in doubt.
   *
   * @param steps every change between the two reads, in order
   */
  static @Nullable Row[] unchangedValues(
      List<Step> steps, Anchor first, Anchor last, List<Integer> slots) {
    @Nullable Row[] backwards = new Row[steps.size()];
    Row state = last.row;
    for (int i = steps.size() - 1; i >= 0; i--) {
      backwards[i] = state;
      state = i == 0 ? null : undo(steps.get(i).change, state);
    }
    @Nullable Row[] found = new Row[steps.size()];
    state = first.row;
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      if (step.time == last.time) {
        found[i] = last.row;
      } else if (step.time == first.time) {
        found[i] = first.row;
      } else {
        // Later changes can show columns that were not read, and nothing confirms those.
        found[i] =
            agree(step.change, state, backwards[i], slots)
                ? requireNonNull(backwards[i]).only(slots)
                : null;
        state = i == steps.size() - 1 ? null : redo(step.change, state);
      }
    }
    return found;
  }

  private static boolean agree(
      DecodedChange change, @Nullable Row before, @Nullable Row after, List<Integer> slots) {
    Row given = change.after();
    if (given == null || before == null || after == null || !isUpdate(change)) {
      return false;
    }
    for (int slot : slots) {
      if (!given.has(slot) && !before.agreesWith(after, slot)) {
        return false;
      }
    }
    return true;
  }

  private static @Nullable Row redo(DecodedChange change, @Nullable Row before) {
    Row after = change.after();
    if (after == null || before == null || !isUpdate(change)) {
      return after;
    }
    Row state = after.copy();
    state.fillFrom(before);
    return state;
  }

  /** A column whose old value the stream does not give becomes unknown. */
  private static @Nullable Row undo(DecodedChange change, @Nullable Row after) {
    if (after == null || !isUpdate(change)) {
      return change.before();
    }
    Row state = after.without(requireNonNull(change.after()));
    if (change.before() != null) {
      state.fillFrom(change.before());
    }
    return state;
  }

  private static boolean isUpdate(DecodedChange change) {
    return change.op().equals(Envelope.OP_UPDATE);
  }
}
