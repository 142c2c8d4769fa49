package dev.spanline.sandbox.faults.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.sandbox.faults.check.DeadLetterChecker.KafkaRecord;
import dev.spanline.sandbox.faults.check.Finding.Kind;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class DeadLetterCheckerTest {
  private static final TopicPartition PARTITION = new TopicPartition("t", 0);

  @Test
  void aBadRecordMayBeUncommittedOrALetterOnceOrMore() {
    assertThat(check(5)).isEmpty();
    assertThat(check(6, record(5, 1), record(5, 1))).isEmpty();
  }

  @Test
  void aCommitPastABadRecordWithNoLetterIsALoss() {
    assertThat(check(6)).containsExactly(Kind.LOST);
  }

  @Test
  void aLetterOfAGoodRecordOrWithOtherBytesIsWrong() {
    assertThat(check(5, record(4, 1))).containsExactly(Kind.WRONG);
    assertThat(check(6, record(5, 2))).containsExactly(Kind.LOST, Kind.WRONG);
  }

  private static List<Kind> check(long committed, KafkaRecord... letters) {
    return DeadLetterChecker.check(
            "sink", List.of(record(5, 1)), Map.of(PARTITION, committed), List.of(letters))
        .stream()
        .map(Finding::kind)
        .toList();
  }

  private static KafkaRecord record(long offset, int value) {
    return new KafkaRecord(PARTITION, offset, ByteBuffer.wrap(new byte[] {(byte) value}));
  }
}
