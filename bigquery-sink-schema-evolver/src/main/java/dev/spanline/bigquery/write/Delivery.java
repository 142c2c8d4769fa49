package dev.spanline.bigquery.write;

import dev.spanline.common.sink.HeldRecord;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Says which stream a lane appends to, and which rows it may append. One thread at a time. */
interface Delivery {
  enum Admission {
    WRITE,
    ALREADY_WRITTEN,
    UNPREPARED
  }

  /** Rows must come in the lane's order. Unless it is unprepared, the row counts as taken. */
  Admission admit(HeldRow row);

  /** Blocks to get ready for the row, and throws an ApiFailure. No append may be outstanding. */
  void prepare(HeldRecord next, Set<TopicPartition> assignment, long tableCreated);

  String stream();

  /** Whether appends carry offsets. */
  boolean usesOffsets();

  /** Gives up the stream. Rows that were taken and not acknowledged must be admitted again. */
  void restart();

  /** A table's default stream, which takes every row and never ends. */
  record AtLeastOnce(String stream) implements Delivery {
    @Override
    public Admission admit(HeldRow row) {
      return Admission.WRITE;
    }

    @Override
    public void prepare(HeldRecord next, Set<TopicPartition> assignment, long tableCreated) {}

    @Override
    public boolean usesOffsets() {
      return false;
    }

    @Override
    public void restart() {}
  }
}
