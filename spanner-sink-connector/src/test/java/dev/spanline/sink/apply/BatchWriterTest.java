package dev.spanline.sink.apply;

import static dev.spanline.sink.apply.Shop.CUSTOMERS;
import static dev.spanline.sink.apply.Shop.LINES;
import static dev.spanline.sink.apply.Shop.NOTES;
import static dev.spanline.sink.apply.Shop.ORDERS;
import static dev.spanline.sink.apply.Shop.change;
import static dev.spanline.sink.apply.Shop.delete;
import static dev.spanline.sink.apply.Shop.upsert;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Collections2;
import com.google.common.collect.Lists;
import dev.spanline.sink.order.Effect;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowChange.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class BatchWriterTest {
  private final MemoryStore store = new MemoryStore();

  @Example
  void aParentThatComesBackKeepsOnlyItsNewChildrenInEveryOrder() {
    inEveryOrder(
        new History(
            upsert(CUSTOMERS, 1, 0, 1, 1),
            upsert(ORDERS, 2, 0, 0, 2, 2),
            delete(CUSTOMERS, 3, 0),
            upsert(CUSTOMERS, 4, 0, 4, 4),
            upsert(ORDERS, 5, 0, 1, 5, 5)),
        "customers[0, 4, 4]",
        "orders[0, 1, 5, 5]");
  }

  @Example
  void grandchildrenFollowTheSameRuleInEveryOrder() {
    inEveryOrder(
        new History(
            upsert(CUSTOMERS, 1, 0, 1, 1),
            upsert(ORDERS, 2, 0, 0, 2, 2),
            upsert(LINES, 3, 0, 0, 0, 3, 3),
            delete(CUSTOMERS, 4, 0),
            upsert(CUSTOMERS, 5, 0, 5, 5),
            upsert(ORDERS, 6, 0, 0, 6, 6),
            upsert(LINES, 7, 0, 0, 1, 7, 7)),
        "customers[0, 5, 5]",
        "lines[0, 0, 1, 7, 7]",
        "orders[0, 0, 6, 6]");
  }

  @Example
  void aRowThatMovedUnderADeletedParentGoesWithItInEveryOrder() {
    inEveryOrder(
        new History(
            upsert(CUSTOMERS, 1, 0, 1, 1),
            upsert(CUSTOMERS, 2, 1, 2, 2),
            upsert(NOTES, 3, 7, 0, 3),
            upsert(NOTES, 4, 7, 1, 4),
            delete(CUSTOMERS, 5, 1)),
        "customers[0, 1, 1]");
  }

  @Property(seed = "31", tries = 3000)
  void anyHistoryInAnyOrderAndBatchesEndsAsTheSourceDid(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 12) int batchSize,
      @ForAll boolean separate) {
    Random random = new Random(seed);
    History history = History.random(random, History.INTERLEAVED, 1 + random.nextInt(2), 25);
    MemoryStore target = new MemoryStore();
    Target writer =
        separate
            ? BatchWriter.withSeparateShadows(target, new MemoryStore())
            : BatchWriter.withShadowsInTarget(target);

    deliver(writer, history.delivered(random), batchSize);

    assertThat(target.contents()).isEqualTo(history.finalRows());
  }

  @Property(seed = "32", tries = 2000)
  void cascadingForeignKeysEndAsTheSourceDidWhenEventsAreWhole(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 12) int batchSize) {
    Random random = new Random(seed);
    History history = History.random(random, History.ALL, 2, 25);
    MemoryStore target = new MemoryStore();

    deliver(BatchWriter.withShadowsInTarget(target), history.delivered(random), batchSize);

    assertThat(target.contents()).isEqualTo(history.finalRows());
  }

  @Example
  void anOlderEventAfterAPartialOneIsMergedAndReportedButItsRepeatIsNot() {
    write(upsert(CUSTOMERS, 1, 0, 1, 1), change(CUSTOMERS, Operation.PARTIAL, 3, 0, null, 3));

    assertThat(write(upsert(CUSTOMERS, 2, 0, 2, 2))).containsExactly(new Verdict.Done(Effect.LATE));
    assertThat(write(upsert(CUSTOMERS, 2, 0, 2, 2)))
        .containsExactly(new Verdict.Done(Effect.STALE));
    assertThat(store.contents()).containsExactly("customers[0, 2, 3]");
  }

  @Example
  void aPartialEventWaitsForItsRowEvenIfItSetsNoColumn() {
    assertThat(
            write(
                change(CUSTOMERS, Operation.PARTIAL, 3, 0, null, 3),
                change(CUSTOMERS, Operation.PARTIAL, 3, 1)))
        .hasOnlyElementsOfType(Verdict.Waiting.class);
    assertThat(write(change(CUSTOMERS, Operation.PARTIAL, 3, 1)))
        .hasOnlyElementsOfType(Verdict.Waiting.class);
    assertThat(store.contents()).isEmpty();
  }

  @Example
  void aRowThatIsDeletedAndInsertedInOneBatchKeepsNothingOld() {
    write(upsert(CUSTOMERS, 1, 0, 1, 1), upsert(NOTES, 2, 7, 0, 2));
    write(delete(NOTES, 3, 7), upsert(NOTES, 4, 7, 0));

    assertThat(store.contents()).contains("notes[7, 0, null]");
  }

  @Example
  void aBatchBeyondTheMutationLimitIsSplitAndWritten() {
    store.mostMutations = 30;

    List<Verdict> verdicts =
        write(
            IntStream.range(0, 100)
                .mapToObj(id -> upsert(CUSTOMERS, 1, id))
                .toArray(RowChange[]::new));

    assertThat(verdicts).containsOnly(new Verdict.Done(Effect.APPLIED));
    assertThat(store.contents()).hasSize(100);
  }

  @Example
  void aParentThatArrivesDuringTheReadsIsNotTakenForDeleted() {
    store.afterReadingKeys = () -> write(upsert(CUSTOMERS, 9, 0));
    Submission child = new Submission(upsert(ORDERS, 2, 0, 0));

    BatchWriter.withShadowsInTarget(store).write(Shop.CATALOG, List.of(child), true);

    assertThat(store.contents()).hasSize(1);
    assertThat(child.verdict()).isInstanceOf(Verdict.Waiting.class);
  }

  @Example
  void aCascadeBeyondTheLimitIsRefusedByNameAndItsNeighbourIsApplied() {
    write(upsert(CUSTOMERS, 1, 0), upsert(CUSTOMERS, 1, 1));
    IntStream.rangeClosed(0, Descendants.MAX_ROWS)
        .forEach(order -> store.load(upsert(ORDERS, 1, 0, order)));

    List<Verdict> verdicts = write(delete(CUSTOMERS, 2, 0), delete(CUSTOMERS, 2, 1));

    assertThat(verdicts.get(0)).isInstanceOf(Verdict.Refused.class).asString().contains("200000");
    assertThat(verdicts.get(1)).isEqualTo(new Verdict.Done(Effect.APPLIED));
  }

  @Example
  void aChangeMayBeHalfWrittenOnlyIfItsDataCommitWentThrough() {
    MemoryStore refusing = new MemoryStore();
    refusing.mostMutations = 0;
    Submission dataRefused = new Submission(upsert(CUSTOMERS, 1, 0));
    Submission shadowRefused = new Submission(upsert(CUSTOMERS, 1, 0));

    BatchWriter.withSeparateShadows(refusing, store)
        .write(Shop.CATALOG, List.of(dataRefused), false);
    BatchWriter.withSeparateShadows(store, refusing)
        .write(Shop.CATALOG, List.of(shadowRefused), false);

    assertThat(dataRefused.maybeHalfWritten()).isFalse();
    assertThat(shadowRefused.maybeHalfWritten()).isTrue();
  }

  @Example
  void manyOrphansAreFoundWithoutACommitEach() {
    List<RowChange> batch = new ArrayList<>(List.of(upsert(CUSTOMERS, 1, 0)));
    IntStream.range(0, 100).forEach(customer -> batch.add(upsert(ORDERS, 2, customer, 0)));
    IntStream.range(0, 100).forEach(customer -> batch.add(upsert(LINES, 3, customer, 0, 0)));

    List<Verdict> verdicts = write(batch.toArray(RowChange[]::new));

    assertThat(verdicts).filteredOn(Verdict.Waiting.class::isInstance).hasSize(198);
    assertThat(store.commitsTried).isEqualTo(2);
  }

  private List<Verdict> write(RowChange... changes) {
    List<Submission> batch = List.of(changes).stream().map(Submission::new).toList();
    BatchWriter.withShadowsInTarget(store).write(Shop.CATALOG, batch, false);
    return batch.stream().map(Submission::verdict).toList();
  }

  private static void inEveryOrder(History history, String... rows) {
    assertThat(history.finalRows()).containsExactly(rows);
    for (List<RowChange> order : Collections2.permutations(history.events())) {
      for (int batchSize : new int[] {1, 3}) {
        MemoryStore target = new MemoryStore();
        deliver(BatchWriter.withShadowsInTarget(target), order, batchSize);
        assertThat(target.contents()).containsExactly(rows);
      }
    }
  }

  /** Those that wait are tried again after the others, until a pass frees none. */
  private static void deliver(Target writer, List<RowChange> changes, int batchSize) {
    List<RowChange> open = changes;
    for (int pass = 0; !open.isEmpty(); pass++) {
      List<RowChange> waiting = new ArrayList<>();
      for (List<RowChange> some : Lists.partition(open, batchSize)) {
        List<Submission> batch = some.stream().map(Submission::new).toList();
        writer.write(Shop.CATALOG, batch, pass > 0);
        batch.stream()
            .filter(one -> !(one.verdict() instanceof Verdict.Done))
            .forEach(one -> waiting.add(one.change()));
      }
      assertThat(waiting.size())
          .as(() -> Shop.describe(waiting) + " are stuck, of " + Shop.describe(changes))
          .isLessThan(open.size());
      open = waiting;
    }
  }
}
