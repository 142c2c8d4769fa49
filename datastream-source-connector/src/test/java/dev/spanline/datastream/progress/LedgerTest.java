package dev.spanline.datastream.progress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LedgerTest {
  private static final long SETTLE = 50;

  /** Tasks that list, are notified, finish files in any order, crash, and change in number. */
  private static final class World {
    final Random random;
    final Map<BucketFile, Long> visibleAt = new LinkedHashMap<>();
    final Map<Integer, SlotOffset> stored = new HashMap<>();
    final List<BucketFile> published = new ArrayList<>();
    final List<Task> tasks = new ArrayList<>();
    final int mostRemembered;
    long now = 1_000_000;

    record Task(Ledger ledger, Listing.Lister lister, List<BucketFile> reading) {}

    World(long seed, int mostRemembered) {
      random = new Random(seed);
      this.mostRemembered = mostRemembered;
      restart();
    }

    /** Few names' slots, so that files share them. */
    void create() {
      String name =
          Stream.generate(() -> "t/" + random.nextLong())
              .filter(one -> SlotOffset.slotOf(one) < 3)
              .findFirst()
              .orElseThrow();
      visibleAt.put(new BucketFile(name, 1, now, 1, null), now + random.nextLong(SETTLE + 1));
    }

    /** By name, and time passes and files arrive between its pages. */
    Iterable<BucketFile> bucket(boolean busy) {
      return () -> {
        List<BucketFile> seen =
            visibleAt.keySet().stream()
                .filter(file -> visibleAt.get(file) <= now)
                .sorted(Comparator.comparing(BucketFile::name))
                .toList();
        return seen.stream()
            .peek(
                file -> {
                  if (busy && random.nextInt(20) == 0) {
                    create();
                    now += random.nextInt(100);
                  }
                })
            .iterator();
      };
    }

    void restart() {
      tasks.clear();
      int count = 1 + random.nextInt(3);
      long stopwatchAhead = random.nextLong(-1L << 40, 1L << 40);
      for (int number = 0; number < count; number++) {
        Map<Integer, SlotOffset> own = new HashMap<>();
        for (int slot = number; slot < 3; slot += count) {
          own.put(slot, SlotOffset.parse(stored.getOrDefault(slot, SlotOffset.NONE).toMap()));
        }
        Ledger ledger = new Ledger(own, 0, mostRemembered);
        ledger.recall(bucket(false));
        tasks.add(
            new Task(
                ledger,
                new Listing.Lister(5, SETTLE, () -> now + stopwatchAhead),
                new ArrayList<>()));
      }
    }

    void list(Task task, boolean busy) {
      task.reading.addAll(task.ledger.admit(task.lister.list(bucket(busy), task.ledger::isNew)));
    }

    void notifyOfAny(Task task) {
      List<BucketFile> files = Lists.newArrayList(bucket(false));
      Collections.shuffle(files, random);
      files.stream()
          .filter(file -> task.ledger.owns(file.name()))
          .limit(1)
          .filter(task.ledger::admit)
          .forEach(task.reading::add);
    }

    void finishAny(Task task, boolean store) {
      if (!task.reading.isEmpty()) {
        BucketFile file = task.reading.remove(random.nextInt(task.reading.size()));
        task.ledger.finish(file);
        published.add(file);
        if (store) {
          stored.put(SlotOffset.slotOf(file.name()), task.ledger.offset(file.name()));
        }
      }
    }

    void run(boolean crashes) {
      for (int step = 0; step < 120; step++) {
        Task task = tasks.get(random.nextInt(tasks.size()));
        now += random.nextInt(3) * random.nextInt(10);
        switch (random.nextInt(crashes ? 13 : 12)) {
          case 0, 1, 2 -> create();
          case 3 -> list(task, true);
          case 4, 5, 6 -> notifyOfAny(task);
          case 12 -> restart();
          default -> finishAny(task, !crashes || random.nextBoolean());
        }
      }
    }

    void drain() {
      now += SETTLE;
      for (Task task : tasks) {
        for (list(task, false); !task.reading.isEmpty(); list(task, false)) {
          while (!task.reading.isEmpty()) {
            finishAny(task, true);
          }
          now += SETTLE;
        }
      }
    }
  }

  @Property(seed = "1", tries = 400)
  void noFileIsLostWhateverCrashes(@ForAll long seed, @ForAll boolean littleMemory) {
    World world = new World(seed, littleMemory ? 6 : 10_000);
    world.run(true);
    world.restart();
    world.drain();

    assertThat(world.published).containsAll(world.visibleAt.keySet());
  }

  @Property(seed = "2", tries = 200)
  void withoutACrashEachFileIsReadOnceAndThenForgotten(@ForAll long seed) {
    World world = new World(seed, 10_000);
    world.run(false);
    world.drain();
    world.now += 3 * SETTLE;
    world.drain();

    assertThat(world.published).containsExactlyInAnyOrderElementsOf(world.visibleAt.keySet());
    assertThat(world.tasks).allSatisfy(task -> assertThat(task.ledger().remembered()).isZero());

    world.restart();
    world.drain();
    assertThat(world.published).doesNotHaveDuplicates();
  }

  @Example
  void aStopwatchThatRunsFastNeverOvertakesCloudStoragesClock() {
    AtomicLong now = new AtomicLong(1_000_000);
    Listing.Lister lister = new Listing.Lister(5, 0, () -> now.get() + now.get() / 2_000);
    List<BucketFile> bucket = List.of(new BucketFile("a", 1, now.get(), 1, null));
    lister.list(bucket, file -> false);
    now.addAndGet(Duration.ofDays(365).toMillis());

    assertThat(lister.list(bucket, file -> false).completeThrough())
        .isBetween(now.get() * 99 / 100, now.get());
  }

  @Example
  void theFirstFormatOfTheOffsetsKeepsItsMeaning() {
    BucketFile file = new BucketFile("bank/accounts/a.avro", 7, 1_500, 1, null);
    Map<String, Object> stored =
        Map.of("format", 1, "settled", 1_000, "through", 1_500, "digest", "cd98f6d3d4dd9716");
    Ledger ledger = new Ledger(Map.of(SlotOffset.slotOf(file.name()), SlotOffset.NONE), 1_001, 10);
    ledger.admit(file);
    ledger.finish(file);

    assertThat(SlotOffset.slotOf(file.name())).isEqualTo(54);
    assertThat(ledger.offset(file.name())).isEqualTo(SlotOffset.parse(stored));
    assertThatThrownBy(() -> SlotOffset.parse(Map.of("format", 2)))
        .hasMessageContaining("Upgrade the connector");
  }
}
