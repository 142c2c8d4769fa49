package dev.spanline.bigquery.write;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Notices a topic that was recreated while the consumer was not fetching, and has grown past its
 * position. The consumer goes on from there without a word, and Connect does not give a topic's id.
 * So after a silence the last record is read once more, and must still be the same.
 *
 * <p>Say the last record had offset 99, and 100 comes a minute later. It is postponed, and the task
 * seeks to 99. If that has the timestamp that it had before, 100 is taken when it comes again. If
 * not, this is a new topic whose records 0 to 99 were never read, and the task stops.
 */
final class TopicRecreationCheck {
  /** A consumer that is fetching notices a new topic by itself, well within this time. */
  static final Duration SILENCE = Duration.ofSeconds(5);

  /** A busy consumer serves partitions in turn. A check at each turn would double the reading. */
  private static final Duration SILENCE_WHILE_BUSY = Duration.ofMinutes(1);

  private static final long NONE = -1;

  private final Map<TopicPartition, LastRecord> lastRecords = new HashMap<>();
  private final ObjLongConsumer<TopicPartition> seek;
  private long poll;
  private long lastEmptyPoll;
  private long nowNanos;

  /** A partition's last record that was taken, and the state of the check on it. */
  private static final class LastRecord {
    long offset;
    @Nullable Long timestamp;
    long seenAtNanos;
    long seenInPoll;

    /** The offset of the record that set off the check, which will be fetched again. */
    long postponed = NONE;

    /** Whether the check found the last record unchanged. */
    boolean confirmed;

    /** A seek takes effect at the next poll, so the rest of this one is passed over. */
    long soughtInPoll = NONE;
  }

  TopicRecreationCheck(ObjLongConsumer<TopicPartition> seek) {
    this.seek = seek;
  }

  void beginPoll(long nowNanos, boolean empty) {
    this.nowNanos = nowNanos;
    poll++;
    if (empty) {
      lastEmptyPoll = poll;
    }
  }

  /** False for a record that was taken before, or will come again. */
  boolean admits(TopicPartition partition, SinkRecord record) {
    long offset = record.originalKafkaOffset();
    LastRecord last = lastRecords.get(partition);
    if (last == null) {
      last = new LastRecord();
      lastRecords.put(partition, last);
    } else if (last.soughtInPoll == poll) {
      return false;
    } else if (last.postponed != NONE) {
      if (!isNewAfterCheck(partition, last, record)) {
        return false;
      }
    } else if (offset > last.offset && wasSilent(last)) {
      last.postponed = offset;
      return seekTo(last.offset, partition, last);
    }
    last.postponed = NONE;
    last.confirmed = false;
    last.offset = offset;
    last.timestamp = record.timestamp();
    last.seenAtNanos = nowNanos;
    last.seenInPoll = poll;
    return true;
  }

  /** The first offset that was postponed, which no commit may pass; Long.MAX_VALUE if none was. */
  long toReread(TopicPartition partition) {
    LastRecord last = lastRecords.get(partition);
    return last == null || last.postponed == NONE ? Long.MAX_VALUE : last.postponed;
  }

  void forget(Collection<TopicPartition> partitions) {
    partitions.forEach(lastRecords::remove);
  }

  private boolean wasSilent(LastRecord last) {
    Duration limit = lastEmptyPoll > last.seenInPoll ? SILENCE : SILENCE_WHILE_BUSY;
    return nowNanos - last.seenAtNanos > limit.toNanos();
  }

  private boolean isNewAfterCheck(TopicPartition partition, LastRecord last, SinkRecord record) {
    long offset = record.originalKafkaOffset();
    if (offset > last.postponed && last.offset != last.postponed) {
      // The seek found the last record expired, and the consumer was reset to the end. Go back to
      // the record that was postponed, once: if that has expired too, the next record is accepted.
      last.offset = last.postponed;
      return seekTo(last.postponed, partition, last);
    }
    if (offset < last.offset || offset >= last.postponed) {
      return true;
    }
    // Records between the two were dead-lettered before they reached the task.
    last.confirmed |= offset == last.offset && Objects.equals(record.timestamp(), last.timestamp);
    if (last.confirmed) {
      return false;
    }
    // Commit offset 0. A restarted task has no last record to compare, and would miss the gap.
    last.postponed = 0;
    throw new ConnectException(
        ("The record at offset %d of %s is not what was read there before: the topic was"
                + " recreated, and its first records were skipped. Stop the connector, delete its"
                + " offsets and resume it. That fills the gap and repeats nothing.")
            .formatted(offset, partition));
  }

  private boolean seekTo(long offset, TopicPartition partition, LastRecord last) {
    seek.accept(partition, offset);
    last.soughtInPoll = poll;
    return false;
  }
}
