package dev.spanline.sandbox.bench.report;

import java.util.List;
import java.util.Locale;

/** One of Spanline's figures, beside those that others reached in the same run. */
public record Result(String title, Unit unit, double spanline, List<Rival> rivals) {
  /** What a figure counts. */
  public enum Unit {
    CPU_MICROS("µs of worker CPU each", false),
    PER_SECOND("a second", true),
    MILLIS("ms", false),
    BYTES("bytes", false),
    MEGABYTES("MB", false);

    final String label;
    final boolean moreIsBetter;

    Unit(String label, boolean moreIsBetter) {
      this.label = label;
      this.moreIsBetter = moreIsBetter;
    }
  }

  /**
   * Another side's figure.
   *
   * @param limit whether that side does the least work possible, and is no alternative
   */
  public record Rival(String name, double figure, boolean limit) {
    public static Rival of(String name, double figure) {
      return new Rival(name, figure, false);
    }

    public static Rival limit(String name, double figure) {
      return new Rival(name, figure, true);
    }
  }

  /** Above 1 where Spanline does better. */
  double ratio(Rival rival) {
    return unit.moreIsBetter ? spanline / rival.figure() : rival.figure() / spanline;
  }

  static String figure(double value) {
    return String.format(Locale.ROOT, value < 100 ? "%.1f" : "%,.0f", value);
  }

  static String times(double ratio) {
    return String.format(Locale.ROOT, ratio < 10 ? "%.2f×" : "%.1f×", ratio);
  }
}
