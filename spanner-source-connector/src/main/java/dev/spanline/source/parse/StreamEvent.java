package dev.spanline.source.parse;

import dev.spanline.source.lineage.StreamPartition.ChildPartition;
import dev.spanline.source.publish.RecordHeader;
import java.util.List;

/** A record of a change stream, in either dialect. */
public sealed interface StreamEvent {
  long time();

  /** Every change up to this time has been sent. */
  record Heartbeat(long time) implements StreamEvent {}

  /** Partitions that take over at this time. */
  record Children(long time, List<ChildPartition> children) implements StreamEvent {}

  /** Changes of one kind to one table. */
  record DataChange(RecordHeader header, RecordColumns columns, ModType modType, List<Mod> mods)
      implements StreamEvent {
    @Override
    public long time() {
      return header.time();
    }

    public boolean hasOldValues() {
      return header.captureType().contains("OLD");
    }
  }

  /** One row's change, as three JSON objects that are decoded once the table's shape is known. */
  record Mod(String keys, String newValues, String oldValues) {}

  enum ModType {
    INSERT,
    UPDATE,
    DELETE;

    boolean namesWholeRow(String captureType) {
      return switch (this) {
        case INSERT -> true;
        case UPDATE -> captureType.startsWith("NEW_ROW");
        case DELETE -> captureType.contains("OLD");
      };
    }
  }
}
