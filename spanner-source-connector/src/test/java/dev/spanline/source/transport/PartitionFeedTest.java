package dev.spanline.source.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.lineage.ResumePoint;
import dev.spanline.source.lineage.StreamPartition;
import dev.spanline.source.lineage.StreamPartition.ChildPartition;
import dev.spanline.source.parse.EventParser;
import dev.spanline.source.parse.StreamEvent.Children;
import dev.spanline.source.time.Nanos;
import dev.spanline.source.transport.PartitionFeed.ChargedEvent;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Flow control and retries, with a limit of 1 MiB and a clock that the test moves. */
class PartitionFeedTest {
  private static final int LIMIT = 1 << 20;
  private static final long START = 100;
  private static final SourceConfig CONFIG =
      new SourceConfig(
          Map.of(
              "gcp.project.id", "p",
              "spanner.instance.id", "i",
              "spanner.database.id", "d",
              "spanner.change.stream", "changes",
              "topic.prefix", "db",
              "query.stall.timeout.ms", "60000",
              "record.max.bytes", Integer.toString(3 * LIMIT)));

  private final AtomicLong seconds = new AtomicLong();
  private final AtomicLong used = new AtomicLong();
  private final ByteBudget budget = new ByteBudget(LIMIT, used);
  private final FakeEndpoint spanner = new FakeEndpoint();
  private final PartitionFeed feed = open(spanner);

  @Test
  void anEventIsChargedFromItsArrivalUntilItIsReleased() {
    int size = spanner.sendEvent(101, 1000);
    assertThat(used).hasValue(size);

    ChargedEvent event = take(feed);
    assertThat(used).hasValue(size);

    feed.release(event);
    assertThat(used).hasValue(0);
  }

  @Test
  void closingGivesBackEventsHalfRecordsAndQueuedMessages() {
    spanner.sendEvent(101, 1000);
    take(feed);
    spanner.send(FakeEndpoint.eventStart(102), true);
    feed.fill();
    spanner.send("more", true);

    feed.close();

    assertThat(used).hasValue(0);
    assertThat(spanner.isCancelled()).isTrue();
  }

  @Test
  void aPausedQueryIsNotTakenForSilentAndGoesOnWhenThereIsRoom() {
    spanner.sendEvent(101, LIMIT / 2);
    ChargedEvent event = take(feed);
    seconds.addAndGet(600);
    feed.fill();
    feed.demand(false);
    assertThat(spanner.isAskedForMore()).isFalse();

    feed.release(event);
    feed.demand(false);
    seconds.addAndGet(60);
    feed.fill();

    assertThat(spanner.isAskedForMore()).isTrue();
    assertThat(spanner.failures).isEmpty();
  }

  @Test
  void aSilentQueryIsMadeAgainFromTheLastEvent() {
    seconds.addAndGet(50);
    spanner.sendEvent(101, 0);
    take(feed);
    seconds.addAndGet(60);
    feed.fill();
    assertThat(spanner.isCancelled()).isFalse();

    seconds.addAndGet(1);
    feed.fill();
    assertThat(spanner.isCancelled()).isTrue();

    assertThat(secondsUntilNextQuery()).isEqualTo(1);
    assertThat(spanner.starts).containsExactly(START, 101L);
    assertThat(spanner.failures).containsExactly("no answer in query.stall.timeout.ms");
  }

  @Test
  void theWaitGrowsWithFailuresInARowUntilAQueryGetsFurther() {
    List<Long> waits = new ArrayList<>();
    for (long time : List.of(START, START, START, START + 1)) {
      spanner.sendEvent(time, 0);
      spanner.end(Status.UNAVAILABLE);
      take(feed);
      feed.fill();
      waits.add(secondsUntilNextQuery());
    }

    assertThat(waits).containsExactly(1L, 2L, 3L, 1L);
  }

  @Test
  void anErrorLastsOnlyIfTheQueryGotNoFurther() {
    spanner.sendEvent(101, 0);
    spanner.end(Status.PERMISSION_DENIED);
    take(feed);
    feed.fill();
    secondsUntilNextQuery();

    spanner.end(Status.PERMISSION_DENIED);

    assertThatThrownBy(feed::fill).hasMessage("PERMISSION_DENIED");
  }

  @Test
  void aQueryThatEndsWithoutChildrenDoesNotEndThePartition() {
    spanner.end(Status.OK);

    assertThat(take(feed)).isNull();
    assertThat(secondsUntilNextQuery()).isEqualTo(1);
    assertThat(spanner.failures).containsExactly("an end before the partition's end");
  }

  @Test
  void childrenCountOnlyWhenTheirQueryEndsWell() {
    spanner.sendChild(200, "left");
    spanner.end(Status.UNAVAILABLE);
    assertThat(take(feed)).isNull();
    secondsUntilNextQuery();

    spanner.sendChild(200, "left");
    spanner.sendChild(200, "right");
    assertThat(take(feed)).isNull();
    spanner.end(Status.OK);

    assertThat(((Children) take(feed).event()).children())
        .map(ChildPartition::token)
        .containsExactly("left", "right");
    assertThat(feed.needsQuery()).isFalse();
    assertThat(used).hasValue(0);
  }

  @Test
  void aShedQueryIsNoFailureAndIsSparedUntilItHasPassedItsTimestamp() {
    FakeEndpoint hog = new FakeEndpoint();
    open(hog);
    hog.sendEvent(101, LIMIT);

    spanner.sendEvent(START, 5000);
    assertThat(spanner.isCancelled()).isTrue();
    assertThat(take(feed)).isNull();
    assertThat(secondsUntilNextQuery()).isZero();

    for (long time : List.of(START, START, START + 1)) {
      spanner.sendEvent(time, 5000);
      feed.release(take(feed));
      feed.demand(true);
    }
    // The last demand began an overdraft, which the next event ends.
    spanner.sendEvent(START + 2, 0);
    take(feed);
    assertThat(spanner.isCancelled()).isFalse();

    spanner.sendEvent(START + 3, 5000);
    assertThat(spanner.isCancelled()).isTrue();
    assertThat(spanner.failures).isEmpty();
  }

  @Test
  void aRecordLargerThanTheBudgetGetsThrough() {
    sendStartOfRecord(2);
    spanner.send("\"}", false);

    assertThat(take(feed).bytes()).isGreaterThan(2 * LIMIT).isEqualTo(used.get());
  }

  @Test
  void aRecordLargerThanItsOwnLimitFailsTheTask() {
    assertThatThrownBy(() -> sendStartOfRecord(3)).hasMessageContaining("record.max.bytes");
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyPartitionGetsThroughItsTransactionWithinTheBound(int seed) {
    Random random = new Random(seed);
    List<Partition> all = IntStream.range(0, 12).mapToObj(i -> new Partition()).toList();

    for (int steps = 0; !all.stream().allMatch(Partition::isDone); steps++) {
      assertThat(steps).as("steps").isLessThan(50_000);
      all.get(random.nextInt(all.size())).step(random);
      // One message crosses the limit; the spared partition and the overdraft add one each.
      assertThat(used.get()).isBetween(0L, LIMIT + 3L * (Partition.EVENT_BYTES + 200));
    }

    assertThat(all).anyMatch(one -> one.endpoint.starts.size() > 1);
    assertThat(used).hasValue(0);
  }

  static IntStream seeds() {
    return IntStream.range(0, 3);
  }

  /** One transaction of several large records, which every query sends from its start. */
  private final class Partition {
    static final int EVENT_BYTES = 150_000;
    static final int RECORDS = 6;

    final FakeEndpoint endpoint = new FakeEndpoint();
    final PartitionFeed own = open(endpoint);
    final Deque<ChargedEvent> held = new ArrayDeque<>();
    int sent;
    boolean passed;

    void step(Random random) {
      if (own.needsQuery()) {
        own.startQuery();
        sent = passed ? RECORDS + 1 : 0;
      } else if (endpoint.isAskedForMore() && sent <= RECORDS) {
        endpoint.sendEvent(sent < RECORDS ? START : START + 1, sent < RECORDS ? EVENT_BYTES : 0);
        sent++;
      } else if (held.isEmpty()) {
        ChargedEvent event = take(own);
        if (event != null) {
          held.add(event);
          passed |= event.event().time() > START;
        }
        own.demand(held.isEmpty());
      } else if (random.nextInt(3) == 0) {
        own.release(held.remove());
      }
    }

    boolean isDone() {
      return passed && held.isEmpty();
    }
  }

  private void sendStartOfRecord(int mebibytes) {
    spanner.send(FakeEndpoint.eventStart(101), true);
    for (int i = 0; i < mebibytes; i++) {
      spanner.send("x".repeat(LIMIT), true);
      feed.fill();
      feed.demand(true);
    }
  }

  private long secondsUntilNextQuery() {
    long from = seconds.get();
    while (!feed.needsQuery()) {
      assertThat(seconds.incrementAndGet() - from).isLessThan(10);
    }
    feed.startQuery();
    return seconds.get() - from;
  }

  private PartitionFeed open(FakeEndpoint endpoint) {
    PartitionFeed opened =
        new PartitionFeed(
            new StreamPartition("id", "token", ResumePoint.at(START), List.of()),
            CONFIG,
            endpoint,
            budget,
            new EventParser(),
            () -> seconds.get() * Nanos.PER_SECOND,
            () -> {});
    opened.startQuery();
    return opened;
  }

  private static ChargedEvent take(PartitionFeed from) {
    from.fill();
    ChargedEvent event = from.peek();
    if (event != null) {
      from.remove();
    }
    return event;
  }
}
