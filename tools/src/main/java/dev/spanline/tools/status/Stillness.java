package dev.spanline.tools.status;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** How long each thing that has work to do has stayed where it is, over a series of looks. */
final class Stillness {
  private record Seen(Object position, Instant since, boolean hasMoved) {}

  /** A thing is stuck, or is known to move, or has not been watched for long enough to say. */
  enum Verdict {
    MOVING,
    UNDECIDED,
    STUCK
  }

  private Map<Object, Seen> before = Map.of();
  private Map<Object, Seen> current = new HashMap<>();
  private int looks;

  /** Begins a look. What the last one did not mention had no work, and is forgotten. */
  void look() {
    looks++;
    before = current;
    current = new HashMap<>();
  }

  Verdict judge(Object thing, Object position, Instant now, Duration limit) {
    Seen last = before.get(thing);
    // Work that came after the first look proves nothing either way, and a busy cluster always has
    // some.
    Seen seen =
        last != null && last.position.equals(position) ? last : new Seen(position, now, looks > 1);
    current.put(thing, seen);
    if (Duration.between(seen.since, now).compareTo(limit) >= 0) {
      return Verdict.STUCK;
    }
    return seen.hasMoved ? Verdict.MOVING : Verdict.UNDECIDED;
  }
}
