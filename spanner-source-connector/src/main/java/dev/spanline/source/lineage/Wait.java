package dev.spanline.source.lineage;

/** Something that must happen before a partition may be read. */
public sealed interface Wait {
  /** The parent with this id must be finished. */
  record ForParent(String id) implements Wait {}

  /** This task must have stored an offset in the epoch. Only the root waits for that. */
  record ForTask(int task) implements Wait {}

  /** The {@link GenerationBarrier} must open. */
  record ForGeneration() implements Wait {}
}
