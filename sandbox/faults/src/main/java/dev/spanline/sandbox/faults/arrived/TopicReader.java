package dev.spanline.sandbox.faults.arrived;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spanline.sandbox.faults.check.Arrival;
import dev.spanline.sandbox.faults.check.Change;
import dev.spanline.sandbox.faults.check.Change.Operation;
import dev.spanline.sandbox.faults.check.DeadLetterChecker;
import dev.spanline.sandbox.faults.check.DeadLetterChecker.KafkaRecord;
import dev.spanline.sandbox.faults.check.Finding;
import dev.spanline.sandbox.faults.check.Row;
import dev.spanline.sandbox.faults.check.RowId;
import dev.spanline.sandbox.faults.inject.BadRecords;
import dev.spanline.sandbox.faults.workload.Table;
import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.stack.AvroRegistry;
import dev.spanline.sandbox.stack.Topics;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads the source's topics, committed transactions only. */
public record TopicReader(Topics topics, AvroRegistry avro, String prefix) {
  /** Tombstones and planted records are left out. */
  public List<Arrival> changes(Table table) {
    return records(table).stream()
        .filter(record -> record.value() != null && !BadRecords.isPlanted(record))
        .map(record -> arrival(table, record))
        .toList();
  }

  /** Whether a sink has committed its offsets past all of the table's records. */
  public boolean isConsumedBy(String sink, Table table) {
    Map<TopicPartition, Long> committed = topics.committedBy(sink);
    return records(table).stream()
        .allMatch(
            record -> {
              Long next = committed.get(new TopicPartition(record.topic(), record.partition()));
              return next != null && next > record.offset();
            });
  }

  /** Compares a sink's dead letters with the records that were planted in {@code tables}. */
  public List<Finding> checkDeadLetters(String sink, List<Table> tables) {
    // Offsets first: whatever they have passed must be among the letters that are read afterwards.
    Map<TopicPartition, Long> committed = topics.committedBy(sink);
    List<KafkaRecord> planted =
        tables.stream()
            .flatMap(table -> records(table).stream())
            .filter(BadRecords::isPlanted)
            .map(
                r ->
                    new KafkaRecord(
                        new TopicPartition(r.topic(), r.partition()),
                        r.offset(),
                        ByteBuffer.wrap(r.value())))
            .toList();
    List<KafkaRecord> letters =
        topics.read(BadRecords.deadLetterTopic(sink)).stream().map(TopicReader::origin).toList();
    return DeadLetterChecker.check(sink, planted, committed, letters);
  }

  private static KafkaRecord origin(ConsumerRecord<byte[], byte[]> letter) {
    Function<String, String> header =
        name -> new String(letter.headers().lastHeader("__connect.errors." + name).value(), UTF_8);
    return new KafkaRecord(
        new TopicPartition(header.apply("topic"), Integer.parseInt(header.apply("partition"))),
        Long.parseLong(header.apply("offset")),
        ByteBuffer.wrap(letter.value() == null ? new byte[0] : letter.value()));
  }

  private List<ConsumerRecord<byte[], byte[]>> records(Table table) {
    return topics.read(prefix + "." + table.name());
  }

  private Arrival arrival(Table table, ConsumerRecord<byte[], byte[]> record) {
    GenericRecord envelope = avro.decode(record.value());
    GenericRecord source = (GenericRecord) envelope.get("source");
    RowId id = row(table, avro.decode(record.key())).id();
    Map<String, String> values =
        envelope.get("after") instanceof GenericRecord after
            ? row(table, after).values()
            : Map.of();
    return new Arrival(
        new Change(
            Spelling.AVRO.instant(source.get("commit_timestamp")),
            operation(envelope.get("op").toString()),
            new Row(id, values)),
        source.get("position").toString(),
        "%s-%d@%d".formatted(record.topic(), record.partition(), record.offset()));
  }

  private static Row row(Table table, GenericRecord image) {
    Map<String, @Nullable Object> values = new HashMap<>();
    image.getSchema().getFields().forEach(f -> values.put(f.name(), image.get(f.pos())));
    return Spelling.AVRO.row(table, values);
  }

  private static Operation operation(String op) {
    return switch (op) {
      case "c" -> Operation.INSERT;
      case "u" -> Operation.UPDATE;
      case "d" -> Operation.DELETE;
      default -> throw new SandboxException("A change record has the op '" + op + "'.");
    };
  }
}
