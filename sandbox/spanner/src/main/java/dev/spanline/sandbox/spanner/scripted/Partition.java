package dev.spanline.sandbox.spanner.scripted;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A change stream partition: the keys in {@code [low, high)}, from its start until its end. */
final class Partition {
  final String token;
  final long low;
  final long high;
  final Instant start;
  final List<String> parents;
  final List<DataRecord> records = new ArrayList<>();
  final Set<Runnable> readers = new HashSet<>();

  /** The start of its children; null while it lives. */
  @Nullable Instant end;

  List<Partition> children = List.of();

  Partition(String token, long low, long high, Instant start, List<String> parents) {
    this.token = token;
    this.low = low;
    this.high = high;
    this.start = start;
    this.parents = parents;
  }

  void append(DataRecord record) {
    records.add(record);
    wakeReaders();
  }

  void finish(Instant at, List<Partition> successors) {
    end = at;
    children = successors;
    wakeReaders();
  }

  void wakeReaders() {
    readers.forEach(Runnable::run);
  }

  boolean overlaps(long from, long until) {
    return low < until && from < high;
  }

  boolean livesAt(Instant at) {
    return !start.isAfter(at) && (end == null || end.isAfter(at));
  }

  /** The index as far from its transaction's last record as this one is from the first. */
  int mirrored(int index) {
    DataRecord.Commit commit = records.get(index).commit();
    int first = index;
    int last = index;
    while (first > 0 && records.get(first - 1).commit().equals(commit)) {
      first--;
    }
    while (last + 1 < records.size() && records.get(last + 1).commit().equals(commit)) {
      last++;
    }
    return first + last - index;
  }

  /** The index of the first record at or after a timestamp. */
  int indexAt(Instant at) {
    int from = 0;
    int until = records.size();
    while (from < until) {
      int middle = (from + until) >>> 1;
      if (records.get(middle).commit().at().isBefore(at)) {
        from = middle + 1;
      } else {
        until = middle;
      }
    }
    return from;
  }
}
