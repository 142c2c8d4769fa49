package dev.spanline.source.snapshot;

import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.Partition;
import com.google.protobuf.ListValue;
import dev.spanline.source.publish.TableShape;
import dev.spanline.source.spanner.DatabaseReader;
import dev.spanline.source.spanner.DatabaseReader.TableRead;
import dev.spanline.source.spanner.ResultRows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Finds keys that cut a table into ranges of like size, without scanning it: one key from each of
 * some of Spanner's read partitions. Unlike those partitions, key ranges can be resumed at any row,
 * and at any other timestamp.
 */
record Splitter(
    DatabaseReader database, boolean dataBoost, TableShape shape, KeySet keys, long time) {
  private static final int MAX_RANGES = 64;

  /** In key order; none if the rows are few. */
  List<ListValue> findKeys() {
    if (shape.keySlots().isEmpty()) {
      return List.of();
    }
    List<ListValue> samples = database.retrying(this::sample);
    if (samples.size() < 2) {
      return List.of();
    }
    List<ListValue> sorted = database.retrying(() -> sort(samples));
    // The lowest sample stands for the start of the keys.
    return sorted.stream().skip(1).toList();
  }

  /** The first key that each partition gives. */
  private List<ListValue> sample() {
    List<ListValue> samples = new ArrayList<>();
    database.readPartitions(
        keyRead(keys),
        dataBoost,
        Splitter::evenlySpaced,
        key -> {
          samples.add(ListValue.newBuilder().addAllValues(key).build());
          return false;
        });
    return samples;
  }

  private static List<Partition> evenlySpaced(List<Partition> all) {
    int count = all.size() < 2 ? 0 : Math.min(all.size(), MAX_RANGES);
    return LongStream.range(0, count)
        .mapToObj(i -> all.get((int) (i * all.size() / count)))
        .toList();
  }

  /** Spanner does the sorting, since it knows each type's order and which parts descend. */
  private List<ListValue> sort(List<ListValue> samples) {
    List<ListValue> sorted = new ArrayList<>();
    database
        .read(keyRead(ResultRows.keys(samples)))
        .forEachWhile(key -> sorted.add(ListValue.newBuilder().addAllValues(key).build()));
    return sorted;
  }

  private TableRead keyRead(KeySet wanted) {
    return new TableRead(shape.table(), wanted, shape.namesOf(shape.keySlots()), time);
  }
}
