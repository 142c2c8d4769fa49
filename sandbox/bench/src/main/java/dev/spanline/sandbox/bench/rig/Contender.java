package dev.spanline.sandbox.bench.rig;

/** A side, and how many changes it gets in each round: enough to keep it busy for seconds. */
public record Contender(String name, Side side, int roundSize) {
  public static final String SPANLINE = "Spanline";
}
