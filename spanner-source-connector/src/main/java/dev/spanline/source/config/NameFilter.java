package dev.spanline.source.config;

import java.util.List;

/** Chooses tables. */
public final class NameFilter {
  private final NameList include;
  private final NameList exclude;

  private NameFilter(NameList include, NameList exclude) {
    this.include = include;
    this.exclude = exclude;
  }

  /** An empty {@code include} includes everything. */
  public static NameFilter of(List<String> include, List<String> exclude) {
    return new NameFilter(new NameList(include), new NameList(exclude));
  }

  public boolean accepts(String name) {
    return (include.isEmpty() || include.matches(name)) && !exclude.matches(name);
  }
}
