package dev.spanline.common.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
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
    waiting.forEach(offset -> offsets.take(PARTITION, offset));
    Collections.shuffle(waiting, random);

    while (!waiting.isEmpty()) {
      assertThat(committable(offsets)).isEqualTo(Collections.min(waiting));
      offsets.settle(PARTITION, waiting.remove(0));
    }
    assertThat(committable(offsets)).isEqualTo(CONSUMED);
  }

  @Test
  void aPartitionThatComesBackStartsAfresh() {
    UnsettledOffsets offsets = new UnsettledOffsets();
    offsets.take(PARTITION, 3);
    offsets.forget(List.of(PARTITION));

    assertThat(committable(offsets)).isEqualTo(CONSUMED);
  }

  @Test
  void anOffsetIsHeldUntilItsLastHolderSettles() {
    UnsettledOffsets offsets = new UnsettledOffsets();
    offsets.take(PARTITION, 3);
    offsets.take(PARTITION, 3);

    offsets.settle(PARTITION, 3);
    assertThat(committable(offsets)).isEqualTo(3);
    offsets.settle(PARTITION, 3);
    assertThat(committable(offsets)).isEqualTo(CONSUMED);
  }

  private static long committable(UnsettledOffsets offsets) {
    return offsets
        .committable(Map.of(PARTITION, new OffsetAndMetadata(CONSUMED)))
        .get(PARTITION)
        .offset();
  }
}
