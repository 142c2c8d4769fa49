package dev.spanline.bigquery.row;

import dev.spanline.common.cdc.Fields;
import dev.spanline.common.cdc.LogPosition;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.sink.ResentHeaders;
import dev.spanline.common.sink.UnsettledOffsets;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Orders Debezium's events by the time at which Debezium read them, and then by Kafka offset. Each
 * database has its own kind of {@link LogPosition}; this time rises with all of them and, unlike an
 * offset, outlives the topic and a trip through dead letters. Tables store these positions.
 */
final class ReadTimeOrder {
  private static final Logger LOG = LoggerFactory.getLogger(ReadTimeOrder.class);
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  /** A time that falls back by no more than this is taken for a clock that was set back. */
  private static final long CLOCK_STEP_MILLIS = 60_000;

  /** The highest read time in a partition, up to an offset. A rewind starts it again. */
  private record HighestTime(long offset, long millis) {
    HighestTime then(HighestTime next) {
      return next.offset > offset
          ? new HighestTime(next.offset, Math.max(millis, next.millis))
          : next;
    }
  }

  private final Map<TopicPartition, HighestTime> latest = new HashMap<>();
  private boolean warnedOfClock;

  void forgetAllBut(Set<TopicPartition> partitions) {
    latest.keySet().retainAll(partitions);
  }

  String position(SinkRecord record) {
    long millis = Fields.get(record.value(), Envelope.TS_MS) instanceof Long given ? given : 0;
    OptionalLong firstOffset = ResentHeaders.firstOffset(record);
    long readAt = firstOffset.isPresent() ? millis : withoutClockStep(millis, record);
    return HEX.toHexDigits(readAt)
        + "/"
        + HEX.toHexDigits(firstOffset.orElse(record.originalKafkaOffset()));
  }

  private long withoutClockStep(long millis, SinkRecord record) {
    HighestTime own = new HighestTime(record.originalKafkaOffset(), millis);
    long highest =
        latest.merge(UnsettledOffsets.partitionOf(record), own, HighestTime::then).millis();
    if (highest - millis <= CLOCK_STEP_MILLIS) {
      return highest;
    }
    if (!warnedOfClock) {
      warnedOfClock = true;
      LOG.warn(
          "The record at offset {} of {} has a ts_ms {} ms below an earlier one's, so it counts as the older change. That is right for an old record that was sent again; otherwise check the clocks of Debezium's workers. Further cases are not logged.",
          record.originalKafkaOffset(),
          UnsettledOffsets.partitionOf(record),
          highest - millis);
    }
    return millis;
  }
}
