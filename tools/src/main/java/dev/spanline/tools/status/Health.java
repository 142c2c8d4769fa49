package dev.spanline.tools.status;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What was found out about one connector. */
final class Health {
  /** Something that is so, and what to do about it. */
  record Finding(String what, String remedy) {}

  final String name;
  final String kind;
  final String state;

  /** Any of these makes the connector unhealthy. */
  final List<Finding> problems = new ArrayList<>();

  final List<Finding> notes = new ArrayList<>();

  /** Figures for programs, by their names in the JSON. */
  final Map<String, Object> figures = new LinkedHashMap<>();

  /** The same for people. */
  final List<String> summary = new ArrayList<>();

  /** What stands in the way of a cutover, other than the problems. */
  final List<String> unfinished = new ArrayList<>();

  /** Set if there is work that has not moved yet, but not for long enough to call it stuck. */
  boolean undecided;

  /** For a sink, the timestamp of the newest record in its topics. */
  Instant newestRecord = Instant.EPOCH;

  /** For a source that can tell, a time up to which it has found all that there is. */
  Optional<Instant> publishedUpTo = Optional.empty();

  Health(String name, String kind, String state) {
    this.name = name;
    this.kind = kind;
    this.state = state;
  }

  void problem(String what, String remedy) {
    problems.add(new Finding(what, remedy));
  }

  void note(String what, String remedy) {
    notes.add(new Finding(what, remedy));
  }

  void figure(String key, Object value, String inWords) {
    figures.put(key, value);
    summary.add(inWords);
  }
}
