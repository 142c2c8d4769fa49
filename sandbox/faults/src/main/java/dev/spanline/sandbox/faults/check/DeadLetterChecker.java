package dev.spanline.sandbox.faults.check;

import dev.spanline.sandbox.faults.check.Finding.Kind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Each bad record must be a dead letter or still uncommitted, and no other record may be one. */
public final class DeadLetterChecker {
  /** A record's place in a topic, and its value. */
  public record KafkaRecord(TopicPartition partition, long offset, ByteBuffer value) {
    @Override
    public String toString() {
      return partition + "@" + offset;
    }
  }

  private DeadLetterChecker() {}

  /**
   * Repeated letters are allowed, since a sink that restarts reports a record again.
   *
   * @param committed the next offset that the sink would read in each partition
   * @param letters each under the place that it came from
   */
  public static List<Finding> check(
      String sink,
      List<KafkaRecord> planted,
      Map<TopicPartition, Long> committed,
      List<KafkaRecord> letters) {
    List<Finding> findings = new ArrayList<>();
    for (KafkaRecord bad : planted) {
      if (bad.offset() < committed.getOrDefault(bad.partition(), 0L) && !letters.contains(bad)) {
        findings.add(
            new Finding(Kind.LOST, sink + " has committed past " + bad + " with no dead letter"));
      }
    }
    for (KafkaRecord letter : letters) {
      if (!planted.contains(letter)) {
        findings.add(
            new Finding(
                Kind.WRONG,
                sink + " has a dead letter of " + letter + ", which is none that was planted"));
      }
    }
    return findings;
  }
}
