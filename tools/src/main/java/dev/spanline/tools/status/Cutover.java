package dev.spanline.tools.status;

import com.google.common.collect.Iterables;
import dev.spanline.tools.Wording;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * Whether a Spanner sink's target has all that its sources have published.
 *
 * @param obstacles why not; empty if it has
 */
record Cutover(String sink, List<String> obstacles) {
  /** {@code sources} are those of this cluster that write the sink's topics. */
  static Cutover of(Look look, Health sink, List<Health> sources) {
    List<String> obstacles = new ArrayList<>();
    for (Health one : Iterables.concat(sources, List.of(sink))) {
      if (!one.problems.isEmpty()) {
        obstacles.add(one.name + " is not healthy");
      }
      one.unfinished.forEach(reason -> obstacles.add(one.name + ": " + reason));
      LongSummaryStatistics listed = look.metrics().of(one.name, "listed-ms");
      if (listed.getCount() > 0 && listed.getMin() < sink.newestRecord.toEpochMilli()) {
        obstacles.add(one.name + " has not listed its bucket since the last change");
      }
    }
    Duration quiet = look.since(sink.newestRecord);
    if (quiet.compareTo(look.limit()) < 0) {
      obstacles.add(
          "the last change came %s ago; stop writes, and wait %s"
              .formatted(Wording.time(quiet), Wording.time(look.limit())));
    }
    return new Cutover(sink.name, obstacles);
  }
}
