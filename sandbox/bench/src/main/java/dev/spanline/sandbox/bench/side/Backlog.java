package dev.spanline.sandbox.bench.side;

import static java.util.stream.Collectors.toMap;

import com.google.common.util.concurrent.Futures;
import dev.spanline.sandbox.bench.rig.Rig;
import dev.spanline.sandbox.process.Waiting;
import dev.spanline.sandbox.stack.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Topics of one partition each, whose records carry the time at which the broker took them. */
final class Backlog implements AutoCloseable {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "max.message.bytes",
          Integer.toString(Rig.RECORD_BYTES),
          "message.timestamp.type",
          "LogAppendTime");

  private final Topics topics;
  private final List<String> names;
  private final List<TopicPartition> partitions;

  Backlog(Topics topics, List<String> names) {
    this.topics = topics;
    this.names = names;
    partitions = names.stream().map(name -> new TopicPartition(name, 0)).toList();
    List<NewTopic> created =
        names.stream().map(name -> new NewTopic(name, 1, (short) 1).configs(SETTINGS)).toList();
    Futures.getUnchecked(topics.admin().createTopics(created).all());
    Waiting.until("new topics", () -> topics.names().containsAll(names));
  }

  static Backlog ofOneTopic(Rig rig) {
    return new Backlog(rig.stack().topics(), List.of(Rig.newName()));
  }

  /** The value of a sink's {@code topics} setting. */
  String names() {
    return String.join(",", names);
  }

  long size() {
    Map<TopicPartition, OffsetSpec> ends =
        partitions.stream().collect(toMap(partition -> partition, p -> OffsetSpec.latest()));
    return Topics.await(topics.admin().listOffsets(ends).all()).values().stream()
        .mapToLong(ListOffsetsResultInfo::offset)
        .sum();
  }

  /** How many records a sink connector has committed. */
  long committedBy(String connector) {
    return topics.countCommittedBy(connector);
  }

  /** Adds values to the first topic. One that is lost shows in the check of the results. */
  void send(Stream<byte[]> values) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            topics.bootstrapServers(),
            "batch.size",
            512 << 10,
            "max.request.size",
            Rig.RECORD_BYTES);
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      values
          .map(value -> producer.send(new ProducerRecord<>(names.get(0), value)))
          .reduce((earlier, later) -> later)
          .ifPresent(Topics::await);
    }
  }

  void forEach(Consumer<ConsumerRecord<byte[], byte[]>> action) {
    try (KafkaConsumer<byte[], byte[]> consumer = topics.consumer()) {
      consumer.assign(partitions);
      for (long left = size(); left > 0; ) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
          action.accept(record);
          left--;
        }
      }
    }
  }

  @Override
  public void close() {
    Futures.getUnchecked(topics.admin().deleteTopics(names).all());
  }
}
