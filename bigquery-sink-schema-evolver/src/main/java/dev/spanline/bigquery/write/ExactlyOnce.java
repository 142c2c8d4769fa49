package dev.spanline.bigquery.write;

import dev.spanline.bigquery.api.BigQuery;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.common.sink.HeldRecord;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Appends to a committed stream of its own, and skips the records that the table holds already.
 *
 * <p>Before it writes for a Kafka partition it registers its stream for that partition, finalizes
 * every other stream so registered, and only then reads the table. Of two writers that do this, at
 * least one sees the other's registration and finalizes its stream. So whoever can still append has
 * read the table after every other writer's last row, whatever Kafka has assigned to whom.
 */
final class ExactlyOnce implements Delivery {
  private final Map<TopicPartition, WrittenRecords> claimed = new HashMap<>();

  private final BigQuery bigQuery;
  private final TableId table;
  private final StreamRegistry registry;
  private String stream = "";

  ExactlyOnce(BigQuery bigQuery, TableId table) {
    this.bigQuery = bigQuery;
    this.table = table;
    this.registry = new StreamRegistry(bigQuery, table);
  }

  @Override
  public Admission admit(HeldRow row) {
    WrittenRecords written = claimed.get(row.source().partition());
    return written == null ? Admission.UNPREPARED : written.admit(row);
  }

  @Override
  public void prepare(HeldRecord next, Set<TopicPartition> assignment, long tableCreated) {
    WrittenRecords written = claimed.get(next.partition());
    if (written != null && !written.isRewoundBy(next)) {
      written.lookUp(bigQuery.queries(), next.offset());
      return;
    }
    claimed.keySet().retainAll(assignment);
    // All of the topic's partitions at once, since each claim costs two queries.
    Set<TopicPartition> partitions = new HashSet<>(Set.of(next.partition()));
    assignment.stream()
        .filter(p -> p.topic().equals(next.partition().topic()))
        .forEach(partitions::add);
    claim(next.partition().topic(), partitions, tableCreated);
  }

  private void claim(String topic, Set<TopicPartition> partitions, long tableCreated) {
    // The stream outlives a failure further down, since creating streams has a quota.
    if (stream.isEmpty()) {
      stream = bigQuery.write().createStream(table);
    }
    registry.register(stream, partitions, tableCreated);
    registry.finalizeOthers(stream, partitions, tableCreated);
    claimed.putAll(WrittenRecords.read(bigQuery.queries(), table, topic, partitions));
  }

  @Override
  public String stream() {
    return stream;
  }

  @Override
  public boolean usesOffsets() {
    return true;
  }

  @Override
  public void restart() {
    stream = "";

    claimed.clear();
  }
}
