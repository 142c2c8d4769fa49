package dev.spanline.tools;

import java.time.Duration;
import java.util.Collection;
import java.util.stream.Collectors;

/** Figures as people read them. */
public final class Wording {
  private static final int MOST_NAMES = 5;

  private Wording() {}

  public static String time(Duration time) {
    long seconds = Math.max(0, time.toSeconds());
    if (seconds < 120) {
      return seconds + " s";
    }
    return seconds < 2 * 3600
        ? time.toMinutes() + " min"
        : seconds < 48 * 3600 ? time.toHours() + " h" : time.toDays() + " days";
  }

  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  public static String some(Collection<?> all) {
    String first =
        all.stream()
            .map(Object::toString)
            .sorted()
            .limit(MOST_NAMES)
            .collect(Collectors.joining(", "));
    return all.size() > MOST_NAMES ? first + " and " + (all.size() - MOST_NAMES) + " more" : first;
  }
}
