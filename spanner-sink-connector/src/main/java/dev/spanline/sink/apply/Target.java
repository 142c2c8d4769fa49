package dev.spanline.sink.apply;

import dev.spanline.common.spanner.Catalog;
import java.util.List;

/** Where batches go. */
@FunctionalInterface
public interface Target {
  /**
   * Gives each submission that has none its verdict. A failure that is not about any change is
   * thrown, and leaves some undecided.
   *
   * @param catalog the one that the changes' tables belong to
   * @param checkDependencies whether to look for missing parents before the first attempt
   */
  void write(Catalog catalog, List<Submission> batch, boolean checkDependencies);
}
