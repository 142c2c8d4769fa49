package dev.spanline.bigquery.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.sink.SinkRecord;

class TopicRecreationCheckTest {
  private static final TopicPartition PARTITION = new TopicPartition("t", 0);

  @Property(seed = "5", tries = 300)
  void aTopicThatStaysGivesEachRecordOnceThroughSilencesAndExpiry(
      @ForAll long seed, @ForAll boolean resetsToEnd) {
    Random random = new Random(seed);
    Consumer consumer = new Consumer(resetsToEnd);
    List<Long> sent = new ArrayList<>();
    for (int step = 0; step < 60; step++) {
      switch (random.nextInt(5)) {
        case 0 -> consumer.staySilent();
        case 1 -> sent.add(consumer.append(random.nextInt(2), step));
        case 2 -> consumer.log.keySet().removeAll(consumer.taken);
        default -> consumer.poll(1 + random.nextInt(3));
      }
      long committed = consumer.committable();
      assertThat(consumer.taken).containsAll(sent.stream().filter(o -> o < committed).toList());
    }
    for (int i = 0; i < 4; i++) {
      sent.add(consumer.append(0, 100));
      consumer.poll(100);
    }
    assertThat(consumer.taken).isEqualTo(sent);
  }

  @Property(seed = "6", tries = 20)
  void aTopicThatWasMadeAgainAndOutgrewThePositionIsNamed(@ForAll boolean markerAtTheLastOffset) {
    Consumer consumer = new Consumer(false);
    consumer.append(3, 1);
    consumer.poll(10);
    consumer.staySilent();

    consumer.log.putAll(Map.of(0L, 2L, 3L, 2L, 5L, 2L));
    consumer.end = 6;
    if (markerAtTheLastOffset) {
      consumer.log.put(4L, consumer.log.remove(3L));
      consumer.position = 5;
    }
    consumer.poll(10);

    assertThatThrownBy(() -> consumer.poll(10)).hasMessageContainingAll("t-0", "recreated");
    assertThat(consumer.taken).containsExactly(3L);
    assertThat(consumer.committable()).as("where a restart goes on").isZero();
  }

  @Example
  void aRecordThatConvertsOnlyWhenItIsReadAgainIsNoSignOfANewTopic() {
    Consumer consumer = new Consumer(false);
    consumer.append(0, 1);
    consumer.poll(10);
    consumer.staySilent();
    consumer.append(1, 3);
    consumer.poll(10);

    consumer.log.put(1L, 2L);
    consumer.poll(10);

    assertThat(consumer.taken).containsExactly(0L, 2L);
  }

  @Example
  void aBacklogThatWaitsItsTurnIsNotReadTwice() {
    Consumer consumer = new Consumer(false);
    for (int i = 0; i < 20; i++) {
      consumer.append(0, i);
      consumer.now += TopicRecreationCheck.SILENCE.toNanos() * 2;
      consumer.poll(10);
    }
    assertThat(consumer.seeks).isZero();
    assertThat(consumer.taken).hasSize(20);
  }

  /** One partition and its consumer, whose seeks take effect at the next poll, as Connect's do. */
  private static final class Consumer {
    final TreeMap<Long, Long> log = new TreeMap<>();
    final List<Long> taken = new ArrayList<>();
    final TopicRecreationCheck watch =
        new TopicRecreationCheck((partition, offset) -> sought = offset);
    final boolean resetsToEnd;
    Long sought;
    long position;
    long end;
    long now;
    int seeks;

    Consumer(boolean resetsToEnd) {
      this.resetsToEnd = resetsToEnd;
    }

    long append(int markersBefore, long timestamp) {
      end += markersBefore + 1;
      log.put(end - 1, timestamp);
      return end - 1;
    }

    void staySilent() {
      now += TopicRecreationCheck.SILENCE.toNanos() + 1;
      poll(0);
    }

    void poll(int most) {
      if (sought != null) {
        position = resetsToEnd && !log.containsKey(sought) ? end : sought;
        sought = null;
        seeks++;
      }
      List<Long> fetched = log.tailMap(position).keySet().stream().limit(most).toList();
      watch.beginPoll(now, fetched.isEmpty());
      for (long offset : fetched) {
        position = offset + 1;
        SinkRecord record =
            new SinkRecord(
                "t", 0, null, null, null, "", offset, log.get(offset), TimestampType.CREATE_TIME);
        if (watch.admits(PARTITION, record)) {
          taken.add(offset);
        }
      }
    }

    long committable() {
      return Math.min(position, watch.toReread(PARTITION));
    }
  }
}
