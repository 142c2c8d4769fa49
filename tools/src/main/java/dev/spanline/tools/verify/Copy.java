package dev.spanline.tools.verify;

import java.util.Optional;

/** Where a sink keeps its copies of the source's tables. */
interface Copy extends AutoCloseable {
  /** Empty if the sink leaves the table out on purpose. */
  Optional<TablePair> pair(ComparedTable table);

  @Override
  default void close() {}
}
