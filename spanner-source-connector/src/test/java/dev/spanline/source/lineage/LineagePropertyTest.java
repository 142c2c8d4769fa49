package dev.spanline.source.lineage;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.source.lineage.History.Change;
import dev.spanline.source.lineage.Simulation.Endpoint;
import dev.spanline.source.lineage.Simulation.Worker;
import java.util.Collection;
import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;

/** The delivery guarantees, over random histories, task counts, acknowledgements and crashes. */
class LineagePropertyTest {
  @Property(seed = "1", tries = 150, shrinking = ShrinkingMode.OFF)
  void exactlyOnceLosesRepeatsAndMisordersNothing(
      @ForAll long seed, @ForAll("endpoints") Endpoint endpoint) {
    Simulation run = new Simulation(seed, Worker.EXACTLY_ONCE, endpoint).run();

    assertNothingLostOrEarly(run);
    assertThat(run.topic).doesNotHaveDuplicates();
    for (List<Change> key : byKey(run)) {
      assertThat(key.stream().map(Change::position).toList()).isSorted();
      assertThat(key.stream().filter(Change::isSnapshot)).hasSizeLessThan(2);
    }
  }

  @Property(seed = "2", tries = 150, shrinking = ShrinkingMode.OFF)
  void atLeastOnceLosesNothingAndLeavesEachKeyAtItsNewest(
      @ForAll long seed, @ForAll("endpoints") Endpoint endpoint) {
    Simulation run = new Simulation(seed, Worker.AT_LEAST_ONCE, endpoint).run();

    assertNothingLostOrEarly(run);
    for (List<Change> key : byKey(run)) {
      long newest = key.stream().mapToLong(Change::position).max().orElseThrow();
      assertThat(key.get(key.size() - 1).position()).isEqualTo(newest);
    }
  }

  @Property(seed = "3", tries = 150, shrinking = ShrinkingMode.OFF)
  void replacedTasksThatStillWriteOffsetsLoseNothing(
      @ForAll long seed, @ForAll("endpoints") Endpoint endpoint) {
    assertNothingLostOrEarly(new Simulation(seed, Worker.WITH_ZOMBIES, endpoint).run());
  }

  @Tag("long")
  @Property(seed = "4", tries = 3000, shrinking = ShrinkingMode.OFF)
  void allOfThatHoldsOverManyMoreHistories(
      @ForAll long seed, @ForAll("endpoints") Endpoint endpoint) {
    exactlyOnceLosesRepeatsAndMisordersNothing(seed, endpoint);
    atLeastOnceLosesNothingAndLeavesEachKeyAtItsNewest(seed, endpoint);
    replacedTasksThatStillWriteOffsetsLoseNothing(seed, endpoint);
  }

  @Example
  void aChildWhoseParentFinishedInALostOffsetDoesNotWaitForEver() {
    assertNothingLostOrEarly(new Simulation(1241, Worker.WITH_ZOMBIES, Endpoint.EMULATOR).run());
  }

  @Example
  void aRecoveryDuringTheInitialSnapshotPublishesNothingFromBeforeTheStart() {
    assertNothingLostOrEarly(new Simulation(14361, Worker.WITH_ZOMBIES, Endpoint.EMULATOR).run());
  }

  @Example
  void theChecksNoticeAWorkerThatStoresOffsetsTooEarly() {
    assertThatThrownBy(
            () ->
                LongStream.range(0, 10)
                    .forEach(
                        seed ->
                            assertNothingLostOrEarly(
                                new Simulation(seed, Worker.CARELESS, Endpoint.EMULATOR).run())))
        .isInstanceOf(AssertionError.class);
  }

  @Example
  void onlyTheEmulatorMakesAPartitionWaitForItsGeneration() {
    assertThat(tenRuns(Endpoint.SPANNER)).allMatch(run -> run.generationWaits == 0);
    assertThat(tenRuns(Endpoint.EMULATOR)).anyMatch(run -> run.generationWaits > 0);
  }

  @Example
  void aStoredWaitForAGenerationEndsOnSpanner() {
    assertThat(tenRuns(Endpoint.SPANNER_AFTER_UPGRADE))
        .filteredOn(run -> run.upgradedWhileWaiting)
        .isNotEmpty()
        .allSatisfy(LineagePropertyTest::assertNothingLostOrEarly);
  }

  @Example
  void theChecksNoticeTheEmulatorsKeysOutOfOrderWithoutThatWait() {
    List<Simulation> runs = tenRuns(Endpoint.UNDECLARED_EMULATOR);

    assertThatThrownBy(() -> runs.forEach(LineagePropertyTest::assertNothingLostOrEarly))
        .isInstanceOf(AssertionError.class);
  }

  @Provide
  Arbitrary<Endpoint> endpoints() {
    return Arbitraries.of(Endpoint.EMULATOR, Endpoint.SPANNER, Endpoint.SPANNER_AFTER_UPGRADE);
  }

  private static List<Simulation> tenRuns(Endpoint endpoint) {
    return LongStream.range(0, 10)
        .mapToObj(seed -> new Simulation(seed, Worker.EXACTLY_ONCE, endpoint).run())
        .toList();
  }

  private static void assertNothingLostOrEarly(Simulation run) {
    List<Change> owed =
        run.history.changes.stream().filter(change -> change.time() >= run.owedFrom).toList();
    List<Change> firsts = run.topic.stream().filter(one -> !one.isSnapshot()).distinct().toList();
    assertThat(firsts.stream().collect(groupingBy(Change::key)))
        .isEqualTo(owed.stream().collect(groupingBy(Change::key)));
    if (run.snapshotOwedFrom > 0) {
      assertThat(
              run.topic.stream()
                  .filter(row -> row.isSnapshot() && row.time() >= run.snapshotOwedFrom)
                  .map(Change::key)
                  .distinct())
          .hasSize(History.KEYS);
    }
  }

  private static Collection<List<Change>> byKey(Simulation run) {
    return run.topic.stream().collect(groupingBy(Change::key)).values();
  }
}
