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
 */
final class TopicRecreationCheck {
  /** A consumer that is fetching notices a new topic by itself, well within this time. */
  static final Duration SILENCE = Duration.ofSeconds(5);

  /**
   * In a backlog partitions wait their turn, and checking at each turn would double the reading.
   */
  private static final Duration SILENCE_WHILE_BUSY = Duration.ofMinutes(1);

  private static final long NONE = -1;

  private final Map<TopicPartition, Place> places = new HashMap<>();
  private final ObjLongConsumer<TopicPartition> seek;
  private long poll;
  private long lastEmptyPoll;
  private long nowNanos;

  /** A partition's last record that was taken, and the state of the check on it. */
  private static final class Place {
    long offset;
    @Nullable Long timestamp;
    long seenAtNanos;
    long seenInPoll;

    /** The first record that was put off for the check. */
    long putOff = NONE;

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
    Place place = places.get(partition);
    if (place == null) {
      place = new Place();
      places.put(partition, place);
    } else if (place.soughtInPoll == poll) {
      return false;
    } else if (place.putOff != NONE) {
      if (!isNewAfterCheck(partition, place, record)) {
        return false;
      }
    } else if (offset > place.offset && wasSilent(place)) {
      place.putOff = offset;
      return seekTo(place.offset, partition, place);
    }
    place.putOff = NONE;
    place.confirmed = false;
    place.offset = offset;
    place.timestamp = record.timestamp();
    place.seenAtNanos = nowNanos;
    place.seenInPoll = poll;
    return true;
  }

  /** The first offset that was put off, which no commit may pass; Long.MAX_VALUE if none was. */
  long toReread(TopicPartition partition) {
    Place place = places.get(partition);
    return place == null || place.putOff == NONE ? Long.MAX_VALUE : place.putOff;
  }

  void forget(Collection<TopicPartition> partitions) {
    partitions.forEach(places::remove);
  }

  private boolean wasSilent(Place place) {
    Duration limit = lastEmptyPoll > place.seenInPoll ? SILENCE : SILENCE_WHILE_BUSY;
    return nowNanos - place.seenAtNanos > limit.toNanos();
  }

  private boolean isNewAfterCheck(TopicPartition partition, Place place, SinkRecord record) {
    long offset = record.originalKafkaOffset();
    if (offset > place.putOff && place.offset != place.putOff) {
      // The seek found the last record expired, and the consumer was reset to the end. Go back to
      // the record that was put off, once: if that has expired too, the next record is accepted.
      place.offset = place.putOff;
      return seekTo(place.putOff, partition, place);
    }
    if (offset < place.offset || offset >= place.putOff) {
      return true;
    }
    // Records between the two were dead-lettered before they reached the task.
    place.confirmed |=
        offset == place.offset && Objects.equals(record.timestamp(), place.timestamp);
    if (place.confirmed) {
      return false;
    }
    // Commit offset 0. A restarted task has no last record to compare, and would miss the gap.
    place.putOff = 0;
    throw new ConnectException(
        ("The record at offset %d of %s is not what was read there before: the topic was made"
                + " again, and its first records were passed over. Stop the connector, delete its"
                + " offsets and resume it. That fills the gap and repeats nothing.")
            .formatted(offset, partition));
  }

  private boolean seekTo(long offset, TopicPartition partition, Place place) {
    seek.accept(partition, offset);
    place.soughtInPoll = poll;
    return false;
  }
}
