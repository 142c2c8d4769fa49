package dev.spanline.sink.apply;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Works out which changes of a batch must wait, given what each needs and which others would
 * provide it. Changes that provide for each other in a ring do not wait: one commit takes them all.
 */
final class Needs {
  /** Something that the database lacks, and that the batch may bring about. */
  private static final class Prerequisite {
    final Map<Submission, Verdict> dependents = new HashMap<>();
    int providers;
  }

  private final Map<Object, Prerequisite> needs = new LinkedHashMap<>();
  private final Map<Submission, List<Prerequisite>> provided = new HashMap<>();
  private final Map<Submission, Verdict> blocked = new HashMap<>();

  /** Changes that give an equal {@code what} need the same thing, from the same providers. */
  void add(Submission one, Verdict otherwise, Object what, Stream<Submission> providers) {
    Prerequisite need = needs.get(what);
    if (need == null) {
      need = new Prerequisite();
      needs.put(what, need);
      for (Submission provider : providers.toList()) {
        need.providers++;
        provided.computeIfAbsent(provider, unused -> new ArrayList<>()).add(need);
      }
    }
    need.dependents.put(one, otherwise);
  }

  /** For a need that nothing in the batch can meet. */
  void block(Submission one, Verdict verdict) {
    blocked.putIfAbsent(one, verdict);
  }

  /** Call this once. A change that waits provides nothing, so others may have to wait in turn. */
  Map<Submission, Verdict> blocked() {
    Deque<Submission> newlyBlocked = new ArrayDeque<>(blocked.keySet());
    needs.values().forEach(need -> failIfUnmet(need, newlyBlocked));
    while (!newlyBlocked.isEmpty()) {
      for (Prerequisite need : provided.getOrDefault(newlyBlocked.pop(), List.of())) {
        need.providers--;
        failIfUnmet(need, newlyBlocked);
      }
    }
    return blocked;
  }

  private void failIfUnmet(Prerequisite need, Deque<Submission> newlyBlocked) {
    if (need.providers == 0) {
      need.dependents.forEach(
          (one, verdict) -> {
            if (blocked.putIfAbsent(one, verdict) == null) {
              newlyBlocked.add(one);
            }
          });
    }
  }
}
