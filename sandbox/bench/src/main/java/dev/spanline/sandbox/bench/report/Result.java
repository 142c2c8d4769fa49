package dev.spanline.sandbox.bench.report;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** One of Spanline's figures, beside those that others reached in the same run. */
public record Result(String title, Unit unit, double spanline, List<Rival> rivals) {
  /** What a figure counts. */
  public enum Unit {
    CPU_MICROS("µs of worker CPU each", false),
    PER_SECOND("a second", true),
    MILLIS("ms", false);

    final String label;
    final boolean moreIsBetter;

    Unit(String label, boolean moreIsBetter) {
      this.label = label;
      this.moreIsBetter = moreIsBetter;
    }
  }

  /** Whether a ratio is required, hoped for, the best that can be, or only reported. */
  public enum Goal {
    MUST,
    AIM,
    LIMIT,
    NONE
  }

  /** Another side's figure, and the ratio to it that Spanline is to reach. */
  public record Rival(String name, double figure, Goal goal, double target) {
    public static Rival reported(String name, double figure) {
      return new Rival(name, figure, Goal.NONE, 0);
    }

    public Rival must(double ratio) {
      return new Rival(name, figure, Goal.MUST, ratio);
    }

    public Rival aim(double ratio) {
      return new Rival(name, figure, Goal.AIM, ratio);
    }

    /** For a side that does the least work possible, where the one aimed at does even less. */
    public Rival asLimit() {
      return new Rival(name, figure, Goal.LIMIT, 0);
    }
  }

  /** Above 1 where Spanline does better. */
  double ratio(Rival rival) {
    return ratio(spanline, rival);
  }

  String verdict(Rival rival) {
    if (rival.goal() == Goal.NONE || rival.goal() == Goal.LIMIT) {
      return "";
    }
    return "%s %s×: %s"
        .formatted(
            rival.goal().name().toLowerCase(Locale.ROOT),
            Double.toString(rival.target()).replaceFirst("\\.0$", ""),
            ratio(rival) >= rival.target() ? "met" : "missed" + limitAgainst(rival));
  }

  /** Without a side that is marked as the limit, it is the one that Spanline aims at. */
  private String limitAgainst(Rival baseline) {
    if (baseline.goal() != Goal.MUST) {
      return "";
    }
    return Stream.of(Goal.LIMIT, Goal.AIM)
        .flatMap(goal -> rivals.stream().filter(rival -> rival.goal() == goal))
        .map(limit -> ", the limit is " + times(ratio(limit.figure(), baseline)))
        .findFirst()
        .orElse("");
  }

  private double ratio(double figure, Rival rival) {
    return unit.moreIsBetter ? figure / rival.figure() : rival.figure() / figure;
  }

  static String figure(double value) {
    return String.format(Locale.ROOT, value < 100 ? "%.1f" : "%,.0f", value);
  }

  static String times(double ratio) {
    return String.format(Locale.ROOT, ratio < 10 ? "%.2f×" : "%.1f×", ratio);
  }
}
