package dev.spanline.sink.event;

import dev.spanline.sink.evolve.SourceDefinition;
import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.mapping.SourceTable;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An event of any format, in the source's names.
 *
 * @param row the new row; for a delete, the old one
 * @param unchanged the columns that an update left alone and does not carry
 * @param before the row that an update replaced, where the event has it
 * @param replacesTable whether it is a row of a snapshot that has one time for the whole table
 * @param definition is worked out only if the target lacks something
 * @param stream the Datastream stream, or the Debezium server
 * @param mapped whether the names are already the target's
 */
record ChangeEvent(
    SourceTable table,
    ChangeType type,
    Image row,
    List<String> unchanged,
    @Nullable Image before,
    boolean replacesTable,
    Supplier<SourceDefinition> definition,
    String stream,
    boolean mapped) {

  /** A row, and the position at which it is written or removed. */
  record Image(List<Cell> cells, SourcePosition position) {}
}
