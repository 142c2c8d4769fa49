package dev.spanline.tools.status;

import com.google.common.collect.Iterables;
import dev.spanline.tools.Wording;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Whether a Spanner sink's target has all that its sources have published.
 *
 * @param obstacles why not; empty if it has
 * @param unchecked what cannot be seen from here
 */
record Cutover(String sink, List<String> obstacles, List<String> unchecked) {
  /** {@code sources} are those of this cluster that write the sink's topics. */
  static Cutover of(Look look, Health sink, List<Health> sources) {
    List<String> obstacles = new ArrayList<>();
    Instant quietUntil = sink.newestRecord.plus(look.limit());
    boolean quiet = !look.now().isBefore(quietUntil);
    for (Health one : Iterables.concat(sources, List.of(sink))) {
      if (!one.problems.isEmpty() || one.undecided) {
        obstacles.add(one.name + (one.problems.isEmpty() ? " may be stuck" : " is not healthy"));
      }
      one.unfinished.forEach(reason -> obstacles.add(one.name + ": " + reason));
      // A source that is cut off is quiet too.
      if (quiet && one.publishedUpTo.filter(time -> time.isBefore(quietUntil)).isPresent()) {
        obstacles.add(
            one.name
                + " has yet to confirm, by its watermark or its next listing, that nothing more has come");
      }
    }
    if (!quiet) {
      obstacles.add(
          "the last change came %s ago; stop writes, and wait %s"
              .formatted(Wording.time(look.since(sink.newestRecord)), Wording.time(look.limit())));
    }
    List<String> unchecked = new ArrayList<>();
    if (sources.isEmpty()) {
      unchecked.add("its source, which is not in this cluster");
    }
    if (look.metrics().of(sink.name, "tied-events-total").getCount() == 0) {
      unchecked.add("ties, which need --metrics");
    }
    return new Cutover(sink.name, obstacles, unchecked);
  }

  String text() {
    if (!obstacles.isEmpty()) {
      return "Cutover of " + sink + ": not ready; " + String.join("; ", obstacles) + ".";
    }
    return "Cutover of "
        + sink
        + ": ready. It has applied all that was published; compare it with the source to be sure."
        + (unchecked.isEmpty() ? "" : " Not checked: " + String.join("; ", unchecked) + ".");
  }
}
