package dev.spanline.source.lineage;

import dev.spanline.source.lineage.StreamPartition.ChildPartition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A random change stream: partitions that split, merge and move, and the changes in them. */
final class History {
  static final int KEYS = 12;
  static final long FIRST = 1000;
  static final long LAST = 1120;

  /** A change, or with an empty transaction a snapshot row. */
  record Change(int key, long time, String transaction) {
    boolean isSnapshot() {
      return transaction.isEmpty();
    }

    long position() {
      return 2 * time + (isSnapshot() ? 1 : 0);
    }
  }

  static final class Partition {
    final String token;
    final int from;
    final int to;
    final long start;
    final List<ChildPartition> children = new ArrayList<>();
    long end = Long.MAX_VALUE;

    Partition(String token, int from, int to, long start) {
      this.token = token;
      this.from = from;
      this.to = to;
      this.start = start;
    }
  }

  final List<Change> changes = new ArrayList<>();
  private final Map<String, Partition> partitions = new LinkedHashMap<>();
  private final Random random;

  /**
   * If {@code hopping}, both partitions end at once and their children swap keys, as no parent
   * says.
   */
  History(Random random, boolean hopping) {
    this.random = random;
    List<Partition> live = new ArrayList<>(cut(0, KEYS, hopping ? 2 : 1 + random.nextInt(8), 0));
    int calm = 1 + random.nextInt(8);
    for (long time = FIRST; time <= LAST; time++) {
      boolean change = random.nextInt(calm) == 0;
      if (change && hopping) {
        swap(live, time);
      } else if (change) {
        repartition(live, time);
      }
      for (int key = 0; key < KEYS; key++) {
        if (random.nextInt(6) == 0) {
          changes.add(new Change(key, time, time + "-" + random.nextInt(3)));
        }
      }
    }
  }

  Partition partition(String token) {
    return partitions.get(token);
  }

  List<ChildPartition> liveAt(long time) {
    return partitions.values().stream()
        .filter(partition -> partition.start <= time && time < partition.end)
        .map(partition -> new ChildPartition(partition.token, time, List.of()))
        .toList();
  }

  /** A partition's changes at one time. The order of its transactions differs between calls. */
  List<Change> changesAt(Partition partition, long time) {
    List<Change> found = new ArrayList<>();
    for (Change change : changes) {
      if (change.time == time && partition.from <= change.key && change.key < partition.to) {
        found.add(change);
      }
    }
    Comparator<Change> order = Comparator.comparing(Change::transaction);
    found.sort(random.nextBoolean() ? order : Collections.reverseOrder(order));
    return found;
  }

  /** Replaces up to three neighbours by up to three partitions; each child has its own parents. */
  private void repartition(List<Partition> live, long time) {
    int first = random.nextInt(live.size());
    List<Partition> parents =
        live.subList(first, Math.min(live.size(), first + 1 + random.nextInt(3)));
    int to = parents.get(parents.size() - 1).to;
    List<Partition> children = cut(parents.get(0).from, to, 1 + random.nextInt(3), time);
    for (Partition child : children) {
      List<Partition> own =
          parents.stream().filter(one -> one.from < child.to && child.from < one.to).toList();
      List<String> tokens = own.stream().map(one -> one.token).toList();
      own.forEach(one -> one.children.add(new ChildPartition(child.token, time, tokens)));
    }
    parents.forEach(parent -> parent.end = time);
    parents.clear();
    live.addAll(first, children);
  }

  private void swap(List<Partition> live, long time) {
    List<Partition> children = cut(0, KEYS, 2, time);
    for (int i = 0; i < 2; i++) {
      Partition parent = live.set(i, children.get(i));
      parent.end = time;
      parent.children.add(
          new ChildPartition(children.get(1 - i).token, time, List.of(parent.token)));
    }
  }

  private List<Partition> cut(int from, int to, int wanted, long start) {
    int count = Math.min(wanted, to - from);
    List<Partition> pieces = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String token = partitions.size() + "-" + random.nextInt(1000);
      int width = to - from;
      pieces.add(
          new Partition(token, from + width * i / count, from + width * (i + 1) / count, start));
      partitions.put(token, pieces.get(i));
    }
    return pieces;
  }
}
