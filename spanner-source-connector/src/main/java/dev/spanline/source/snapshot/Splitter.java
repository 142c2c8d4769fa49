package dev.spanline.source.snapshot;

import com.google.protobuf.ByteString;
import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import com.google.spanner.v1.KeySet;
import com.google.spanner.v1.ReadRequest;
import dev.spanline.source.publish.TableShape;
import dev.spanline.source.spanner.DatabaseReader;
import dev.spanline.source.spanner.PartitionedRead;
import dev.spanline.source.spanner.Rows;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds keys that cut a table into ranges of like size, without scanning it: one key from each of
 * some of Spanner's read partitions. Unlike those partitions, key ranges can be resumed at any row,
 * and at any other timestamp.
 */
final class Splitter {
  private static final int MAX_RANGES = 64;

  private final DatabaseReader database;
  private final boolean dataBoost;
  private final TableShape shape;
  private final KeySet keys;
  private final long time;

  Splitter(DatabaseReader database, boolean dataBoost, TableShape shape, KeySet keys, long time) {
    this.keys = keys;
    this.database = database;
    this.dataBoost = dataBoost;
    this.shape = shape;
    this.time = time;
  }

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

  private List<ListValue> sample() {
    ReadRequest request = keyRead(keys.toBuilder()).setDataBoostEnabled(dataBoost).build();
    List<ListValue> samples = new ArrayList<>();
    try (PartitionedRead read = new PartitionedRead(database, request, time)) {
      List<ByteString> tokens = read.partition();
      int count = tokens.size() < 2 ? 0 : Math.min(tokens.size(), MAX_RANGES);
      for (int i = 0; i < count; i++) {
        read.read(
            tokens.get((int) ((long) i * tokens.size() / count)),
            key -> {
              samples.add(ListValue.newBuilder().addAllValues(key).build());
              return false;
            });
      }
    }
    return samples;
  }

  /** Spanner does the sorting, since it knows each type's order and which parts descend. */
  private List<ListValue> sort(List<ListValue> samples) {
    List<ListValue> sorted = new ArrayList<>();
    try (Rows rows = database.read(keyRead(KeySet.newBuilder().addAllKeys(samples)), time)) {
      for (List<Value> key = rows.next(); key != null; key = rows.next()) {
        sorted.add(ListValue.newBuilder().addAllValues(key).build());
      }
    }
    return sorted;
  }

  private ReadRequest.Builder keyRead(KeySet.Builder wanted) {
    return ReadRequest.newBuilder()
        .setTable(shape.table())
        .addAllColumns(shape.namesOf(shape.keySlots()))
        .setKeySet(wanted);
  }
}
