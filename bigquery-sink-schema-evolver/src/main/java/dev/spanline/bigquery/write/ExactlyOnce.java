package dev.spanline.bigquery.write;

import dev.spanline.bigquery.api.BigQuery;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.bigquery.write.Delivery.Admission;
import dev.spanline.common.sink.HeldRecord;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/**
 * Appends to a committed stream of its own, and skips the records that the table holds already.
 *
 * <p>Before it writes for a Kafka partition it claims it: it registers its stream, finalizes every
 * other stream registered for the partition, and only then reads the table. For example:
 *
 * <ol>
 *   <li>Task A writes offsets 0 to 99 through stream a, and freezes while it sends 100 to 149.
 *       Kafka has 50 committed, and gives the partition to task B.
 *   <li>B registers stream b and finalizes a. From now on BigQuery refuses every append to a.
 *   <li>B reads the table, skips 50 to 99 by their fingerprints, and writes 100 to 149. Had A's
 *       append come before step 2, B would have found those rows too.
 *   <li>A wakes, and its append is refused. If it claims again it fences B in the same way, and
 *       then finds B's rows. B claims in turn, and Kafka soon tells A to give up the partition.
 * </ol>
 *
 * <p>Of two tasks that claim at once, at least one sees the other's registration. So whoever can
 * still append has read the table after every other writer's last row.
 */
final class ExactlyOnce implements Delivery {
  private final Map<TopicPartition, WrittenRecords> claimed = new HashMap<>();
  private final BigQuery bigQuery;
  private final TableId table;
  private final StreamRegistry registry;
  private final Supplier<Set<TopicPartition>> assignment;
  private String stream = "";

  ExactlyOnce(BigQuery bigQuery, TableId table, Supplier<Set<TopicPartition>> assignment) {
    this.assignment = assignment;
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
  public Runnable preparation(HeldRecord next, long tableCreated) {
    WrittenRecords written = claimed.get(next.partition());
    if (written != null && !written.isRewoundBy(next)) {
      return () -> written.lookUp(bigQuery.queries(), next.offset());
    }
    claimed.keySet().retainAll(assignment.get());
    // All of the topic's partitions at once, since each claim costs two queries.
    String topic = next.partition().topic();
    Set<TopicPartition> partitions = new HashSet<>(Set.of(next.partition()));
    assignment.get().stream().filter(p -> p.topic().equals(topic)).forEach(partitions::add);
    return () -> claim(topic, partitions, tableCreated);
  }

  private void claim(String topic, Set<TopicPartition> partitions, long tableCreated) {
    // If a later step fails the stream is kept, since creating streams has a quota.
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
