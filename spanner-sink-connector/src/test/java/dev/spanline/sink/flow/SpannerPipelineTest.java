package dev.spanline.sink.flow;

import static dev.spanline.sink.flow.FakeWorker.partition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.spanner.ErrorCode;
import dev.spanline.sink.flow.ScriptedPipeline.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class SpannerPipelineTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(10);
  private static final int ABSENT = 999_999;

  /** {@link ScriptedPipeline#run} also checks, after each poll, that no offset is too far on. */
  @Property(seed = "36", tries = 200)
  void everyEventLandsHoweverLittleRoomThereIsToWait(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 20) int room,
      @ForAll @IntRange(min = 1, max = 40) int partitions) {
    Random random = new Random(seed);
    List<Event> events = new ArrayList<>();
    for (int id = 0; id < 60; id++) {
      events.add(new Event(id, id == 0 ? Event.NO_PARENT : random.nextInt(id)));
    }
    Collections.shuffle(events, random);
    for (int pair = 0; pair < 20; pair++) {
      Event first = events.remove(0);
      events.add(new Event(first.id(), first.parent(), events.remove(0)));
    }
    Collections.shuffle(events, random);
    try (ScriptedPipeline sink = new ScriptedPipeline(room, TIMEOUT)) {
      sink.failWith(() -> random.nextInt(10) == 0 ? ErrorCode.ABORTED : null);
      for (Event event : events) {
        sink.publish(random.nextInt(partitions), event);
        sink.run(Duration.ofMillis(random.nextInt(4) == 0 ? random.nextInt(3000) : 0));
      }

      sink.runUntilDrained();

      assertThat(sink.applied).hasSize(60);
      assertThat(sink.deadLettered).isEmpty();
    }
  }

  @Example
  void aChainOverSixPartitionsIsTriedAFewTimesEach() {
    try (ScriptedPipeline sink = new ScriptedPipeline(1000, TIMEOUT)) {
      Random random = new Random(1);
      IntStream.range(0, 300).forEach(id -> sink.publish(random.nextInt(6), new Event(id, id - 1)));
      sink.runUntilDrained();

      assertThat(sink.attempts).isLessThan(4 * 300);
    }
  }

  @Example
  void aChainThatDoesNotFitInMemoryTakesAPassForEachPartThatDoes() {
    try (ScriptedPipeline sink = new ScriptedPipeline(100, TIMEOUT)) {
      Random random = new Random(1);
      IntStream.range(0, 400).forEach(id -> sink.publish(random.nextInt(6), new Event(id, id - 1)));
      sink.runUntilDrained();

      assertThat(sink.metrics.rereads.sum()).isLessThanOrEqualTo(6 * 5);
    }
  }

  @Example
  void aChainThatIsSharedWithAnotherTaskOutlastsTheTimeoutAndEachTurnIsCheap() {
    try (ScriptedPipeline sink = new ScriptedPipeline(1000, Duration.ofSeconds(10))) {
      IntStream.range(0, 300).forEach(n -> sink.publish(0, new Event(2 * n + 1, 2 * n)));
      Instant start = sink.now();
      for (int other = 0; other < 600; other += 2) {
        sink.applied.add(other);
        while (!sink.applied.contains(other + 1) && sink.deadLettered.isEmpty()) {
          sink.run(Duration.ofMillis(50));
        }
      }

      assertThat(sink.deadLettered).isEmpty();
      assertThat(Duration.between(start, sink.now()).toSeconds()).isBetween(11L, 60L);
      assertThat(sink.attempts).isLessThan(60 * 300);
    }
  }

  @Example
  void briefWaitsOfLiveTrafficDoNotKeepAnOrphanWaitingForEver() {
    try (ScriptedPipeline sink = new ScriptedPipeline(3, TIMEOUT)) {
      sink.publish(0, new Event(0, ABSENT));
      for (int minute = 1; minute < 12; minute++) {
        sink.publish(0, new Event(100 + minute, minute));
        sink.run(Duration.ofSeconds(5));
        sink.publish(0, new Event(minute, Event.NO_PARENT));
        sink.run(Duration.ofSeconds(55));
      }

      assertThat(sink.deadLettered).containsExactly(0);
    }
  }

  @Example
  void lagRisesThroughAnOutageOrAWaitAndEndsAtZero() {
    try (ScriptedPipeline sink = new ScriptedPipeline(1, TIMEOUT)) {
      sink.failWith(() -> ErrorCode.UNAVAILABLE);
      IntStream.range(1, 5).forEach(id -> sink.publish(0, new Event(id, 0)));
      sink.run(Duration.ofMinutes(1));
      assertThat(sink.metric("lag-ms")).isBetween(59_000L, 61_000L);

      sink.failWith(() -> null);
      sink.run(Duration.ofMinutes(1));
      assertThat(sink.metric("lag-ms")).isBetween(119_000L, 121_000L);

      sink.publish(0, new Event(0, Event.NO_PARENT));
      sink.runUntilDrained();
      assertThat(sink.metric("lag-ms")).isZero();
    }
  }

  @Example
  void orphansAreDeadLetteredOnceEachAfterTheTimeoutEvenThoseLeftInKafka() {
    try (ScriptedPipeline sink = new ScriptedPipeline(3, TIMEOUT)) {
      IntStream.range(0, 30).forEach(id -> sink.publish(0, new Event(id, ABSENT)));
      sink.publish(0, new Event(30, Event.UNREADABLE));
      sink.publish(0, new Event(31, ABSENT));

      sink.run(TIMEOUT.minusSeconds(5));
      assertThat(sink.deadLettered).containsExactly(30);
      assertThat(sink.metric("waiting-events")).isEqualTo(3);

      sink.run(Duration.ofSeconds(30));
      assertThat(sink.deadLettered).hasSize(32).doesNotHaveDuplicates();
      assertThat(sink.isDrained()).isTrue();
    }
  }

  @Example
  void nothingTimesOutWhileABacklogIsBeingRead() {
    try (ScriptedPipeline sink = new ScriptedPipeline(3, TIMEOUT)) {
      long longAgo = sink.now().minus(TIMEOUT).toEpochMilli();
      sink.publish(0, new Event(0, 100));
      for (int minute = 1; minute < 30; minute++) {
        sink.worker.publish(1, longAgo, new Event(minute, Event.NO_PARENT));
        sink.run(Duration.ofMinutes(1));
      }
      sink.publish(1, new Event(100, Event.NO_PARENT));

      sink.runUntilDrained();

      assertThat(sink.deadLettered).isEmpty();
    }
  }

  @Example
  void liveTrafficDoesNotKeepAnOrphanWaitingForEver() {
    try (ScriptedPipeline sink = new ScriptedPipeline(3, TIMEOUT)) {
      sink.publish(0, new Event(0, ABSENT));
      for (int minute = 1; minute < 12; minute++) {
        sink.publish(0, new Event(minute, Event.NO_PARENT));
        sink.run(Duration.ofMinutes(1));
      }

      assertThat(sink.deadLettered).containsExactly(0);
    }
  }

  @Example
  void anOutagePausesTheConsumerAndCostsNoWaitingEventItsChance() {
    try (ScriptedPipeline sink = new ScriptedPipeline(3, TIMEOUT)) {
      sink.publish(0, new Event(0, 100));
      sink.run(Duration.ofSeconds(1));
      sink.failWith(() -> ErrorCode.UNAVAILABLE);
      IntStream.rangeClosed(1, 100).forEach(id -> sink.publish(0, new Event(id, Event.NO_PARENT)));

      sink.run(TIMEOUT.multipliedBy(2));
      assertThat(sink.worker.isPaused()).isTrue();
      assertThat(sink.metric("buffered-events")).isLessThan(30);
      assertThat(sink.metrics.retries.sum()).as("with backoff").isBetween(100L, 300L);

      sink.failWith(() -> null);
      sink.runUntilDrained();
      assertThat(sink.applied).hasSize(101);
    }
  }

  @Example
  void partitionsThatWerePausedBeforeARebalanceAreResumedAfterIt() {
    try (ScriptedPipeline sink = new ScriptedPipeline(3, TIMEOUT)) {
      sink.failWith(() -> ErrorCode.UNAVAILABLE);
      IntStream.range(0, 100).forEach(id -> sink.publish(0, new Event(id, Event.NO_PARENT)));
      sink.run(Duration.ofMinutes(1));
      assertThat(sink.worker.isPaused()).isTrue();

      sink.worker.rebalance(sink.pipeline);
      sink.failWith(() -> null);
      sink.run(Duration.ofMinutes(1));

      assertThat(sink.applied).hasSize(100);
    }
  }

  @Example
  void aRecordThatAlwaysFailsUnexplainedIsSingledOutAndStopsTheTask() {
    try (ScriptedPipeline sink = new ScriptedPipeline(3, TIMEOUT.multipliedBy(6))) {
      sink.publish(1, new Event(100, ABSENT));
      sink.run(Duration.ofSeconds(1));
      sink.failBatches(ids -> ids.contains(4) ? ErrorCode.INTERNAL : null);
      IntStream.range(0, 7).forEach(id -> sink.publish(0, new Event(id, Event.NO_PARENT)));

      sink.run(Duration.ofMinutes(15));
      assertThatThrownBy(() -> sink.run(Duration.ofMinutes(10)))
          .hasMessageContainingAll("INTERNAL", "offset 4 of");
      assertThat(sink.applied).containsOnly(0, 1, 2, 3);
      assertThat(sink.deadLettered).isEmpty();
    }
  }

  @Example
  void twoUnexplainedFailuresFarApartDoNotStopAWaitingChild() {
    try (ScriptedPipeline sink = new ScriptedPipeline(3, Duration.ofHours(1))) {
      sink.publish(0, new Event(1, 0));
      for (int round = 0; round < 2; round++) {
        sink.run(Duration.ofMinutes(16));
        AtomicBoolean due = new AtomicBoolean(true);
        sink.failWith(() -> due.getAndSet(false) ? ErrorCode.INTERNAL : null);
        sink.run(Duration.ofMinutes(1));
        assertThat(due).isFalse();
      }

      sink.publish(0, new Event(0, Event.NO_PARENT));
      sink.runUntilDrained();

      assertThat(sink.applied).containsOnly(0, 1);
    }
  }

  @Example
  void aBatchThatIsTooLargeToFinishShrinksUntilItDoes() {
    try (ScriptedPipeline sink = new ScriptedPipeline(3, TIMEOUT)) {
      sink.failBatches(ids -> ids.size() > 2 ? ErrorCode.ABORTED : null);
      IntStream.range(0, 30).forEach(id -> sink.publish(0, new Event(id, Event.NO_PARENT)));

      sink.runUntilDrained();

      assertThat(sink.applied).hasSize(30);
    }
  }

  @Example
  void aDeniedPermissionStopsTheTaskAndBlamesNoRecord() {
    try (ScriptedPipeline sink = new ScriptedPipeline(3, TIMEOUT)) {
      sink.failWith(() -> ErrorCode.PERMISSION_DENIED);
      sink.publish(0, new Event(0, Event.NO_PARENT));

      assertThatThrownBy(sink::runUntilDrained).hasMessageContaining("PERMISSION_DENIED");
      assertThat(sink.deadLettered).isEmpty();
    }
  }

  @Example
  void anEventWhoseDataMayBeCommittedIsNeverGivenUp() {
    try (ScriptedPipeline sink = new ScriptedPipeline(1, TIMEOUT)) {
      sink.halfWritten.addAll(List.of(0, 1));
      sink.publish(0, new Event(0, ABSENT));
      sink.publish(0, new Event(1, ABSENT));

      sink.run(TIMEOUT.multipliedBy(2));
      assertThat(sink.metric("waiting-events")).isEqualTo(2);

      sink.refused.add(1);
      assertThatThrownBy(sink::runUntilDrained)
          .hasMessageContaining("cannot be sent to a dead-letter topic");
      assertThat(sink.deadLettered).isEmpty();
    }
  }

  @Example
  void aRevokedPartitionsEventsAreLeftToItsNextOwner() {
    try (ScriptedPipeline sink = new ScriptedPipeline(2, TIMEOUT)) {
      IntStream.range(0, 5).forEach(id -> sink.publish(0, new Event(id, ABSENT)));
      sink.run(Duration.ofMillis(500));
      sink.refused.add(5);
      sink.publish(0, new Event(5, Event.NO_PARENT));
      sink.worker.poll(sink.pipeline::put);

      sink.pipeline.revoke(List.of(partition(0)));
      sink.pipeline.put(List.of());

      assertThat(sink.deadLettered).isEmpty();
      assertThat(sink.metric("buffered-events")).isEqualTo(0);
      assertThat(sink.metric("deferred-records")).isEqualTo(0);
    }
  }
}
