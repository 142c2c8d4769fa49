package dev.spanline.tools.replay;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Causes that lie in the record itself, so that no setting of the sink and no change of its target
 * lets the same bytes through. They are told by the sinks' words, which is all that a letter holds.
 */
final class Futility {
  private static final String REPAIR =
      "run spanline verify --repair, or take a snapshot of the table";

  private static final Map<Pattern, String> REMEDIES =
      Map.of(
          Pattern.compile(
              "does not carry the unchanged columns|shows unchanged columns as NULL|has Debezium's placeholder in|inserts a row of .* without the values of|deletes a row of .* without saying which|and lacks the values of .* for the new row"),
          "the record lacks values. Correct the source as the cause says, then " + REPAIR,
          Pattern.compile("whose synthetic key cannot say which"),
          "nothing says which row it means. Take a blocking snapshot of the table, or make the change by hand",
          Pattern.compile(
              "It truncates table|It is no insert, update or delete|is not an insert, an update or a delete"),
          "the sink cannot apply such a change. Make it in the copy as the cause says",
          Pattern.compile("It has no source\\.ts_ns|It is a change record without a row"),
          "its producer left something out. Correct that, then have the row sent anew");

  private Futility() {}

  /** Empty if a resend can help. */
  static Optional<String> of(String cause) {
    return REMEDIES.entrySet().stream()
        .filter(known -> known.getKey().matcher(cause).find())
        .findFirst()
        .map(
            known ->
                "A resend cannot help: " + known.getValue() + ". Then --discard these letters.");
  }
}
