package dev.spanline.common.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class UnsettledOffsetsTest {
  private static final TopicPartition PARTITION = new TopicPartition("t", 0);
  private static final long CONSUMED = 60;

  @Property(seed = "2")
  void commitsUpToTheFirstUnsettledRecordInAnyOrderOfSettling(@ForAll Random random) {
    UnsettledOffsets offsets = new UnsettledOffsets();
    // Gaps stand for transaction markers and records that a transform dropped.
    List<Long> waiting =
        new ArrayList<>(
            LongStream.range(0, CONSUMED).filter(offset -> random.nextInt(4) > 0).boxed().toList());
    Map<Long, HeldRecord> held = new HashMap<>();
    waiting.forEach(offset -> held.put(offset, hold(offsets, offset)));
    Collections.shuffle(waiting, random);

    while (!waiting.isEmpty()) {
      assertThat(committable(offsets)).isEqualTo(Collections.min(waiting));
      held.get(waiting.remove(0)).release();
    }
    assertThat(committable(offsets)).isEqualTo(CONSUMED);
  }

  @Test
  void aPartitionThatComesBackStartsAfresh() {
    UnsettledOffsets offsets = new UnsettledOffsets();
    hold(offsets, 3);
    offsets.revoke(List.of(PARTITION));

    assertThat(committable(offsets)).isEqualTo(CONSUMED);
  }

  @Test
  void anOffsetIsHeldUntilItsLastHolderSettles() {
    UnsettledOffsets offsets = new UnsettledOffsets();
    HeldRecord twoRows = hold(offsets, 3);
    twoRows.hold(0);
    HeldRecord readAgain = hold(offsets, 3);

    readAgain.release();
    assertThat(committable(offsets)).isEqualTo(3);
    twoRows.release();
    assertThat(committable(offsets)).isEqualTo(3);
    twoRows.release();
    assertThat(committable(offsets)).isEqualTo(CONSUMED);
  }

  private static HeldRecord hold(UnsettledOffsets offsets, long offset) {
    HeldRecord held = new HeldRecord(new SinkRecord("t", 0, null, null, null, "", offset), offsets);
    held.hold(0);
    return held;
  }

  private static long committable(UnsettledOffsets offsets) {
    return offsets
        .committable(
            Map.of(PARTITION, new OffsetAndMetadata(CONSUMED)), partition -> Long.MAX_VALUE)
        .get(PARTITION)
        .offset();
  }
}
