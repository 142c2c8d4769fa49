package dev.spanline.source.time;

import java.time.Instant;

/** The source keeps every timestamp as nanoseconds since 1970. */
public final class Nanos {
  /** Later than any commit. */
  public static final long NEVER = Long.MAX_VALUE - 1;

  public static final long PER_MILLI = 1_000_000L;
  public static final long PER_SECOND = 1_000_000_000L;

  private Nanos() {}

  /** Times that a long cannot hold, or that precede 1970, become the nearest one that it can. */
  public static long of(Instant time) {
    long seconds = time.getEpochSecond();
    if (seconds >= NEVER / PER_SECOND) {
      return NEVER;
    }
    return seconds < 0 ? 0 : seconds * PER_SECOND + time.getNano();
  }

  /** Reads RFC 3339, with any offset from UTC. */
  public static long parse(String text) {
    return of(Instant.parse(text));
  }

  public static String text(long nanos) {
    return Instant.ofEpochSecond(0, nanos).toString();
  }
}
