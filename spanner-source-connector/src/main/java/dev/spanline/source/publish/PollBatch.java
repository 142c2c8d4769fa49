package dev.spanline.source.publish;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;

/** The records of one poll, which are limited in number and in size. */
public final class PollBatch {
  private static final int MAX_RECORDS = 2048;
  private static final long MAX_BYTES = 4 << 20;

  private final List<SourceRecord> records = new ArrayList<>();
  private long bytes;

  public boolean isFull() {
    return records.size() >= MAX_RECORDS || bytes >= MAX_BYTES;
  }

  /** Counts bytes of row data towards the limit. */
  public void addBytes(long added) {
    bytes += added;
  }

  public void add(SourceRecord record) {
    records.add(record);
  }

  public List<SourceRecord> records() {
    return records;
  }
}
