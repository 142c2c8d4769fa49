package dev.spanline.sandbox.bench.rig;

import java.util.Map;
import java.util.Objects;

/** The median rounds of sides that took turns, by their names. */
public record Costs(Map<String, Cost> byName) {
  public Cost of(String name) {
    return Objects.requireNonNull(byName.get(name), name);
  }
}
