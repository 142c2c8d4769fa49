package dev.spanline.sink.apply;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.SpannerException;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.apply.LockingStore.Crash;
import dev.spanline.sink.apply.LockingStore.Mutant;
import dev.spanline.sink.order.RowChange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two real writers race through the two-transaction protocol while everything goes wrong. */
class TwoDatabaseSimulationTest {
  private static final List<Table> ONE_ROW = List.of(Shop.CUSTOMERS);
  private static final int SEEDS = 1000;

  @Test
  void theRowEndsAtItsNewestEvent() {
    assertThat(failingSeeds(SEEDS, ONE_ROW, 4, Mutant.NONE)).isEmpty();
  }

  @Test
  void cascadesEndAsTheSourceDid() {
    assertThat(failingSeeds(SEEDS / 2, History.INTERLEAVED, 10, Mutant.NONE)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"NO_DATA_ROW_LOCK", "NO_RECHECK"})
  void theSameSeedsCatchAProtocolThatLacksAStep(Mutant mutant) {
    assertThat(failingSeeds(SEEDS, ONE_ROW, 4, mutant).findFirst()).isPresent();
  }

  @Test
  @Tag("long")
  void manyMoreSeeds() {
    assertThat(failingSeeds(10_000, ONE_ROW, 4, Mutant.NONE)).isEmpty();
    assertThat(failingSeeds(10_000, History.INTERLEAVED, 10, Mutant.NONE)).isEmpty();
  }

  private static LongStream failingSeeds(int seeds, List<Table> tables, int events, Mutant mutant) {
    return LongStream.range(0, seeds).filter(seed -> !endsRight(seed, tables, events, mutant));
  }

  private static boolean endsRight(long seed, List<Table> tables, int events, Mutant mutant) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    History history = History.random(random, tables, 1, events);
    Scheduler scheduler = new Scheduler(random);
    MemoryStore target = new MemoryStore();
    Target writer =
        BatchWriter.withSeparateShadows(
            new LockingStore(target, scheduler, random, mutant),
            new LockingStore(new MemoryStore(), scheduler, random, mutant));
    List<RowChange> delivered = history.delivered(random);
    int half = delivered.size() / 2;
    for (List<RowChange> partition :
        List.of(delivered.subList(0, half), delivered.subList(half, delivered.size()))) {
      scheduler.spawn(() -> consume(partition, writer, scheduler, random));
    }
    scheduler.run();
    return target.contents().equals(history.finalRows());
  }

  /** As a task does: nothing is given up, and a crash starts again from the first unsettled. */
  private static void consume(
      List<RowChange> partition, Target writer, Scheduler scheduler, Random random) {
    Deque<RowChange> open = new ArrayDeque<>(partition);
    for (int attempt = 0; !open.isEmpty(); attempt++) {
      assertThat(attempt)
          .as(() -> Shop.describe(open) + " are stuck, of " + Shop.describe(partition))
          .isLessThan(5000);
      List<Submission> batch = new ArrayList<>();
      for (int size = 1 + random.nextInt(2); size > 0 && !open.isEmpty(); size--) {
        batch.add(new Submission(open.pop()));
      }
      try {
        writer.write(Shop.CATALOG, batch, random.nextBoolean());
      } catch (SpannerException e) {
        assertThat(BatchFailure.of(e)).isIn(BatchFailure.ABORTED, BatchFailure.TRANSIENT);
      } catch (Crash e) {
        batch.forEach(one -> open.add(one.change()));
        int first = open.stream().mapToInt(partition::indexOf).min().orElseThrow();
        open.clear();
        open.addAll(partition.subList(first, partition.size()));
        continue;
      }
      batch.stream()
          .filter(one -> !(one.verdict() instanceof Verdict.Done))
          .forEach(one -> open.add(one.change()));
      scheduler.step();
    }
  }
}
