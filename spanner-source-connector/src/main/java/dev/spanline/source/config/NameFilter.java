package dev.spanline.source.config;

import java.util.List;

/** Chooses names by an include list and an exclude list. */
public record NameFilter(NameList include, NameList exclude) {
  /** An empty {@code include} includes everything. */
  public static NameFilter of(List<String> include, List<String> exclude) {
    return new NameFilter(new NameList(include), new NameList(exclude));
  }

  public boolean accepts(String name) {
    return (include.isEmpty() || include.matches(name)) && !exclude.matches(name);
  }
}
