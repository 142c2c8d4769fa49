package dev.spanline.tools.replay;

import static java.util.Comparator.comparingLong;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts dead letters by cause, and those that stand in the way of resending. */
final class Summary {
  private static final int MOST_CAUSES = 200;
  private static final String OTHER_CAUSES = "Other causes.";

  private record Tally(long count, long failedAgain, String firstPlace) {}

  private final Map<String, Tally> causes = new LinkedHashMap<>();
  private final Instant oldBefore;
  private long total;
  private long old;
  private long futile;
  private long withoutOrigin;

  Summary(Instant oldBefore) {
    this.oldBefore = oldBefore;
  }

  void add(DeadLetter letter) {
    total++;
    String cause = letter.cause();
    // A futile letter is sent only with --force, which also overrules its age.
    if (Futility.of(cause).isPresent()) {
      futile++;
    } else if (letter.firstPublished().isBefore(oldBefore)) {
      old++;
    }
    withoutOrigin += letter.origin().isEmpty() ? 1 : 0;
    causes.merge(
        causes.size() < MOST_CAUSES || causes.containsKey(cause) ? cause : OTHER_CAUSES,
        new Tally(1, letter.hasFailedAgain() ? 1 : 0, letter.place()),
        (before, one) ->
            new Tally(
                before.count() + 1, before.failedAgain() + one.failedAgain(), before.firstPlace()));
  }

  long total() {
    return total;
  }

  /** How many a resend cannot help. */
  long futile() {
    return futile;
  }

  long old() {
    return old;
  }

  long withoutOrigin() {
    return withoutOrigin;
  }

  /** One entry a cause, commonest first. */
  List<String> lines() {
    return causes.entrySet().stream()
        .sorted(comparingLong(entry -> -entry.getValue().count()))
        .map(entry -> describe(entry.getKey(), entry.getValue()))
        .toList();
  }

  private static String describe(String cause, Tally tally) {
    String again =
        tally.failedAgain() == 0
            ? ""
            : " " + tally.failedAgain() + " of them have failed again after a resend.";
    return "%8d  %s%n          First at %s.%s"
            .formatted(tally.count(), cause, tally.firstPlace(), again)
        + Futility.of(cause).map("%n          %s"::formatted).orElse("");
  }
}
