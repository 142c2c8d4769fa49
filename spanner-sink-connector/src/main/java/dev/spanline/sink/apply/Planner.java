package dev.spanline.sink.apply;

import java.util.List;

/** Reads what it needs, and decides what a batch writes. */
interface Planner {
  /** If {@code checkDependencies}, it looks for the changes that must wait, and leaves them out. */
  Plan plan(List<Submission> batch, Reads reads, boolean checkDependencies);
}
