package dev.spanline.sandbox.spanner.scripted;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.protobuf.Value;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The partitions of one change stream. It starts with one, and changes only when told to. Rows are
 * spread over the partitions by a hash of their table and key.
 */
public final class ScriptedStream {
  private static final long KEY_SPACE = 1L << 62;
  private static final String TOKEN_PREFIX = "_".repeat(60);

  private final Object lock;
  private final DatabaseClock clock;
  private final String seed;
  private final Instant createdAt;
  private final Map<String, Partition> everyPartition = new LinkedHashMap<>();
  private final NavigableMap<Long, Partition> liveByLow = new TreeMap<>();
  private final List<@Nullable String> initialParents = new ArrayList<>();
  private boolean dropped;
  private boolean reversed;

  ScriptedStream(Object lock, DatabaseClock clock, String seed, Instant createdAt) {
    this.lock = lock;
    this.clock = clock;
    this.seed = seed;
    this.createdAt = createdAt;
    liveByLow.put(0L, newPartition(0, KEY_SPACE, createdAt, List.of()));
  }

  /** The earliest start that a query can have. */
  public Instant createdAt() {
    return createdAt;
  }

  /** The tokens of the live partitions, in key order. */
  public List<String> partitions() {
    synchronized (lock) {
      return tokens(List.copyOf(liveByLow.values()));
    }
  }

  /** The token of the live partition that holds a row; the key is in key order. */
  public String partitionOf(String table, @Nullable Object... key) {
    synchronized (lock) {
      return holder(table, Arrays.stream(key).map(Wire::of).toList()).token;
    }
  }

  public List<String> split(String token) {
    return repartition(List.of(token), 2);
  }

  /** Merges two neighbours. */
  public String merge(String left, String right) {
    return repartition(List.of(left, right), 1).get(0);
  }

  public String move(String token) {
    return repartition(List.of(token), 1).get(0);
  }

  /** Replaces all live partitions by {@code count} equal ones. */
  public List<String> repartition(int count) {
    synchronized (lock) {
      return repartition(partitions(), count);
    }
  }

  /**
   * Ends neighbouring partitions, given in key order, and divides their keys evenly among {@code
   * count} children. A child's parents are those that held some of its keys.
   */
  public List<String> repartition(List<String> tokens, int count) {
    synchronized (lock) {
      List<Partition> parents = neighbours(tokens);
      long low = parents.get(0).low;
      long high = parents.get(parents.size() - 1).high;
      long width = (high - low) / count;
      if (width < 1) {
        throw new IllegalArgumentException("Too few keys for " + count + " partitions.");
      }
      Instant at = clock.tick();
      List<Partition> children = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        long from = low + i * width;
        long until = i == count - 1 ? high : from + width;
        children.add(newPartition(from, until, at, tokens(overlapping(parents, from, until))));
      }
      for (Partition parent : parents) {
        liveByLow.remove(parent.low);
        parent.finish(at, overlapping(children, parent.low, parent.high));
      }
      children.forEach(child -> liveByLow.put(child.low, child));
      return tokens(children);
    }
  }

  /** One random split, merge, move or regrouping, leaving at most {@code most} partitions. */
  public void churn(Random random, int most) {
    synchronized (lock) {
      List<Partition> live = List.copyOf(liveByLow.values());
      int first = random.nextInt(live.size());
      int parents = 1 + random.nextInt(Math.min(2, live.size() - first));
      long keys = live.get(first + parents - 1).high - live.get(first).low;
      int room = (int) Math.min(keys, Math.max(1, most - live.size() + parents));
      repartition(
          tokens(live.subList(first, first + parents)), 1 + random.nextInt(Math.min(3, room)));
    }
  }

  /**
   * Gives the initial query's children the parents {@code [NULL]}, as the documentation shows them.
   * Otherwise they have none, which is what Debezium's connector needs and the emulator sends.
   */
  public void listNullAsInitialParent() {
    synchronized (lock) {
      initialParents.clear();
      initialParents.add(null);
    }
  }

  /**
   * Whether queries that open from now on send each transaction's records in falling sequence
   * order. The documentation promises only the order of commit timestamps.
   */
  public void reverseRecordsOfTransactions(boolean on) {
    synchronized (lock) {
      reversed = on;
    }
  }

  boolean reversesRecords() {
    return reversed;
  }

  List<@Nullable String> initialParents() {
    return initialParents;
  }

  Partition holder(String table, List<Value> key) {
    var hasher = Hashing.murmur3_128().newHasher().putString(table, UTF_8);
    key.forEach(part -> hasher.putBytes(part.toByteArray()));
    return requireNonNull(liveByLow.floorEntry(hasher.hash().asLong() >>> 2)).getValue();
  }

  @Nullable Partition find(String token) {
    return everyPartition.get(token);
  }

  List<Partition> liveAt(Instant at) {
    return everyPartition.values().stream().filter(partition -> partition.livesAt(at)).toList();
  }

  void drop() {
    dropped = true;
    liveByLow.values().forEach(Partition::wakeReaders);
  }

  boolean isDropped() {
    return dropped;
  }

  private List<Partition> neighbours(List<String> tokens) {
    List<Partition> found = new ArrayList<>();
    for (String token : tokens) {
      Partition partition = everyPartition.get(token);
      if (partition == null
          || partition.end != null
          || (!found.isEmpty() && found.get(found.size() - 1).high != partition.low)) {
        throw new IllegalArgumentException("Not live neighbours in key order: " + tokens);
      }
      found.add(partition);
    }
    return found;
  }

  /** Tokens are as long as Spanner's, and their text says nothing about age or keys. */
  private Partition newPartition(long low, long high, Instant start, List<String> parents) {
    byte[] hash = Hashing.sha512().hashString(seed + everyPartition.size(), UTF_8).asBytes();
    String token = TOKEN_PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(hash);
    Partition partition = new Partition(token, low, high, start, parents);
    everyPartition.put(token, partition);
    return partition;
  }

  private static List<Partition> overlapping(List<Partition> partitions, long from, long until) {
    return partitions.stream().filter(partition -> partition.overlaps(from, until)).toList();
  }

  private static List<String> tokens(List<Partition> partitions) {
    return partitions.stream().map(partition -> partition.token).toList();
  }
}
