package dev.spanline.tools.verify;

import java.util.EnumMap;
import java.util.Map;

/** What two rounds of reading saw under one key, and what follows from that. */
final class KeyObservations {
  /** In order of time. The connectors catch up between the rounds. */
  enum Pass {
    EARLIER_COPY,
    EARLIER_SOURCE,
    COPY,
    SOURCE
  }

  enum Agreement {
    EQUAL,
    /** The two differ, and a change may yet be on its way. */
    SUSPECT,
    WRONG
  }

  private final Map<Pass, RowDigest> digests = new EnumMap<>(Pass.class);

  void add(Pass read, RowDigest digest) {
    digests.merge(read, digest, RowDigest::plus);
  }

  RowDigest in(Pass read) {
    return digests.getOrDefault(read, RowDigest.ABSENT);
  }

  /** Later rounds carry over the earlier reads of suspects alone; the rest are settled. */
  Agreement judge(boolean firstRound) {
    RowDigest copy = in(Pass.COPY);
    if (copy.matches(in(Pass.SOURCE))) {
      return Agreement.EQUAL;
    }
    if (firstRound) {
      return Agreement.SUSPECT;
    }
    if (!wasSuspect() || copy.matches(in(Pass.EARLIER_SOURCE))) {
      return Agreement.EQUAL;
    }
    boolean still =
        in(Pass.SOURCE).matches(in(Pass.EARLIER_SOURCE)) && copy.matches(in(Pass.EARLIER_COPY));
    return still ? Agreement.WRONG : Agreement.SUSPECT;
  }

  boolean wasSuspect() {
    return !in(Pass.EARLIER_COPY).matches(in(Pass.EARLIER_SOURCE));
  }
}
