package dev.spanline.it.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.demo.AccountEvents;
import dev.spanline.sandbox.demo.SampleConfig;
import dev.spanline.sandbox.process.JsonHttp;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sandbox.stack.AvroRegistry;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.stack.Environment;
import dev.spanline.sandbox.stack.Topics;
import dev.spanline.tools.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayIT {
  private final Environment environment = TestEnvironment.get();
  private final Topics topics = environment.topics();
  private final String name = TestEnvironment.uniqueName("replay");
  private final Path commandConfig = TestEnvironment.commandConfig();
  private final String deadLetters = name + "-dead";
  private final Map<String, String> settings =
      new HashMap<>(
          Map.of("connector.class", "any", "errors.deadletterqueue.topic.name", deadLetters));

  @TempDir Path folder;

  private record Run(int exitCode, String output) {}

  @BeforeEach
  void createTopics() {
    topics.create(name, 2);
    topics.create(deadLetters, 1);
  }

  @Test
  void afterARepairTheRecordsArriveAndAreNotSentTwice() throws IOException {
    try (TestDatabase target =
        environment
            .spanner()
            .createDatabase(
                "CREATE TABLE accounts (id INT64, owner STRING(MAX)) PRIMARY KEY (id)")) {
      settings.putAll(SampleConfig.read("spanner-sink.json").config());
      settings.putAll(target.settings());
      settings.putAll(Map.of("topics", name, "errors.deadletterqueue.topic.name", deadLetters));
      List<String> events =
          Files.readAllLines(AccountEvents.writeTo(folder)).stream()
              .filter(event -> event.contains("Acme"))
              .toList();
      try (Connector sink = environment.connect().deploy(name, settings)) {
        topics.sendText(name, events);
        sink.await("dead letters", () -> topics.isDrainedBy(name, name));
        assertThat(replay().output())
            .contains("not yet resent: 6")
            .containsPattern(" 6  .*balance");

        target.ddl("ALTER TABLE accounts ADD COLUMN balance NUMERIC");
        assertThat(replay("--resend").output()).contains("Resent: 6");

        sink.await(
            "the row",
            () ->
                target
                    .query("SELECT balance FROM accounts")
                    .equals(List.of(Map.of("balance", "99.95"))));
        assertThat(replay("--resend").output()).contains("not yet resent: 0", "Resent: 0");
        assertThat(topics.read(name)).hasSize(12);
      }
    }
  }

  @Test
  void aRecordReportedTwiceGoesBackOnceAndOtherConnectorsRecordsStay() throws IOException {
    Instant now = Instant.now();
    topics.send(List.of(letter(name, 7, now), letter(name, 7, now), letter("another", 8, now)));

    assertThat(replay("--resend").exitCode()).isZero();

    assertThat(topics.read(name))
        .singleElement()
        .satisfies(
            record -> {
              assertThat(record.partition()).isOne();
              assertThat(record.value()).asString(UTF_8).isEqualTo("value 7");
              assertThat(record.headers())
                  .map(header -> header.key())
                  .containsExactly("trace", "spanline.first.timestamp.ms", "spanline.first.offset");
              assertThat(record.headers().lastHeader("spanline.first.offset").value())
                  .asString(UTF_8)
                  .isEqualTo("7");
            });
  }

  @Test
  void discardingPassesLettersThatHaveExpiredToo() throws IOException {
    TopicPartition partition = new TopicPartition(deadLetters, 0);
    topics.send(List.of(letter(name, 1, Instant.now()), letter(name, 2, Instant.now())));
    Topics.await(
        topics.admin().deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(2))).all());

    assertThat(replay("--discard").output()).contains("Discarded: 0");

    assertThat(
            Topics.await(
                    topics
                        .admin()
                        .listConsumerGroupOffsets("spanline-replay-" + name)
                        .partitionsToOffsetAndMetadata())
                .get(partition)
                .offset())
        .isEqualTo(2);
  }

  @Test
  void expiredLettersLeaveAWatermarksCountOnlyOnTheRecord() throws IOException {
    settings.put("watermark.sources", "shop");
    topics.send(List.of(letter(name, 1, Instant.now()), letter(name, 2, Instant.now())));
    Topics.await(
        topics
            .admin()
            .deleteRecords(
                Map.of(new TopicPartition(deadLetters, 0), RecordsToDelete.beforeOffset(1)))
            .all());

    assertRefusedWith(replay("--resend"), "Up to 1 more have expired", "--discard --cause expired");
    assertThat(replay("--discard", "--cause", "expired").output()).contains("Discarded: 0");
    assertThat(replay("--resend").output()).contains("Resent: 1").doesNotContain("expired");
    assertThat(topics.read(deadLetters + ".discarded"))
        .map(record -> new String(record.value(), UTF_8))
        .singleElement()
        .asString()
        .contains("\"most_letters\":1");
  }

  @Test
  void lettersAreSelectedAndDiscardedOnTheRecordAndTheRestStayPending() throws IOException {
    Instant now = Instant.now();
    ProducerRecord<byte[], byte[]> ofOrders =
        new ProducerRecord<>(
            deadLetters,
            null,
            (byte[]) null,
            "{\"source_metadata\":{\"table\":\"Orders\"}}".getBytes(UTF_8),
            letter(name, 4, now).headers());
    topics.send(
        List.of(
            letter(name, 1, now),
            letter(name, 2, now),
            because("No such column.", letter(name, 3, now)),
            ofOrders));

    assertThat(replay("--show", "--table", "orders").output())
        .contains("offset 4 of " + name + "-1, first", "Selected: 1")
        .doesNotContain("source_metadata");
    assertThat(replay("--values", "--offset", name + "-1:2..3").output())
        .contains("value: value 2", "value: value 3", "Selected: 2");
    assertThat(replay("--resend", "--cause", "no such COLUMN").output()).contains("Resent: 1");
    assertThat(replay("--discard", "--offset", "2", "--reason", "test data").output())
        .contains("not yet resent: 3", "Discarded: 1");
    assertThat(replay("--resend").output()).contains("not yet resent: 2", "Resent: 2");

    assertThat(topics.read(name))
        .map(
            record ->
                new String(record.headers().lastHeader("spanline.first.offset").value(), UTF_8))
        .containsExactly("3", "1", "4");
    assertThat(topics.read(deadLetters + ".discarded"))
        .map(record -> new String(record.value(), UTF_8))
        .singleElement()
        .asString()
        .contains("\"reason\":\"test data\"", "\"cause\":\"Too long.\"", "\"offset\":2")
        .doesNotContain("value 2");
    // The applied watermark counts the offsets between the group and the topic's end.
    TopicPartition partition = new TopicPartition(deadLetters, 0);
    assertThat(
            Topics.await(
                    topics
                        .admin()
                        .listConsumerGroupOffsets("spanline-replay-" + name)
                        .partitionsToOffsetAndMetadata())
                .get(partition)
                .offset())
        .isEqualTo(
            Topics.await(
                    topics
                        .admin()
                        .listOffsets(Map.of(partition, OffsetSpec.latest()))
                        .partitionResult(partition))
                .offset());
  }

  @Test
  void whatAResendCannotHelpStaysPendingAndGetsItsRemedy() throws IOException {
    try (TestDatabase target =
        environment
            .spanner()
            .createDatabase(
                "CREATE TABLE accounts (id INT64, owner STRING(MAX), balance NUMERIC) PRIMARY KEY (id)")) {
      settings.putAll(SampleConfig.read("spanner-sink.json").config());
      settings.putAll(target.settings());
      settings.putAll(Map.of("topics", name, "errors.deadletterqueue.topic.name", deadLetters));
      String event = Files.readAllLines(AccountEvents.writeTo(folder)).get(0);
      try (Connector sink = environment.connect().deploy(name, settings)) {
        topics.sendText(
            name,
            List.of(
                event.replaceFirst("\"change_type\":\"[^\"]*", "\"change_type\":\"TRUNCATE"),
                event.replace("accounts", "absent")));
        sink.await("dead letters", () -> topics.isDrainedBy(name, name));
      }
    }

    assertThat(replay("--resend").output())
        .contains(
            "A resend cannot help: the sink cannot apply",
            "Resent: 1. Left pending, since a resend cannot help: 1");
    assertThat(replay("--resend").exitCode()).isOne();
    assertThat(replay("--resend", "--force").output()).contains("Resent: 1");
  }

  @Test
  void oldCurrentStateRecordsNeedForce() throws IOException {
    settings.put("write.mode", "both");
    topics.send(
        List.of(
            letter(name, 1, Instant.now()),
            letter(name, 2, Instant.now().minus(Duration.ofHours(49)))));

    Run refused = replay("--resend");
    assertThat(refused.exitCode()).isOne();
    assertThat(refused.output()).contains("1 of these are about two days old", "--force");
    assertThat(topics.read(name)).isEmpty();

    assertThat(replay("--resend", "--force").output()).contains("Resent: 2");
  }

  @Test
  void recordsWithoutHeadersNeedATopic() throws IOException {
    topics.sendText(deadLetters, List.of("bare"));

    assertThat(replay("--resend").exitCode()).isOne();
    assertThat(replay("--resend", "--to-topic", name).output())
        .contains("No cause was recorded", "Resent: 1");
  }

  @Test
  void aRepairedSinkReadsAvroLettersInAnotherTopic() throws IOException {
    String dataset = environment.bigQuery().createDataset();
    settings.putAll(SampleConfig.read("bigquery-sink.json").in(environment).config());
    settings.putAll(environment.bigQuery().settings(dataset));
    settings.putAll(Map.of("topics.regex", name, "errors.deadletterqueue.topic.name", deadLetters));
    topics.send(List.of(avroLetter("id")));

    assertThat(replay("--resend", "--to-topic", name).output()).contains("Resent: 1");
    try (Connector sink = environment.connect().deploy(name, settings)) {
      sink.await(
          "the row, or a new dead letter",
          () ->
              !environment.bigQuery().rows(dataset, name).isEmpty()
                  || topics.read(deadLetters).size() > 1);
      assertThat(environment.bigQuery().rows(dataset, name))
          .singleElement()
          .satisfies(row -> assertThat(row).containsEntry("id", "7"));
    }
  }

  @Test
  void forConfluentsConverterAnotherTopicGetsTheSchemasOrNothingIsResent() throws IOException {
    AvroRegistry registry = environment.avro();
    topics.send(List.of(avroLetter("id"), avroLetter("other")));
    assertRefused("names no value.converter");

    settings.put("value.converter", AvroRegistry.CONFLUENT_CONVERTER);
    settings.put(
        "value.converter.schema.registry.url", "http://" + Loopback.address(Loopback.freePort()));
    assertRefused("value.converter.schema.registry.url", "--skip-registry");

    settings.put("value.converter.schema.registry.url", registry.url() + "/");
    assertRefused(name + "-value", "compatibility to NONE");

    registry.allowAnySchemaChange(name);
    assertThat(replay("--resend", "--to-topic", name).output()).contains("Resent: 2");
    for (ConsumerRecord<byte[], byte[]> resent : topics.read(name)) {
      // The look-up that the converter makes for each schema that it reads.
      Map<String, String> schema =
          Map.of("schema", registry.decode(resent.value()).getSchema().toString());
      JsonHttp.Reply found =
          JsonHttp.call("POST", registry.url() + "/subjects/" + name + "-value", schema);
      assertThat(found.status()).isEqualTo(200);
    }
  }

  @Test
  void theRegistryCanBeLeftAlone() throws IOException {
    topics.send(List.of(avroLetter("id")));

    assertThat(replay("--resend", "--to-topic", name, "--skip-registry").output())
        .contains("Resent: 1");
  }

  @Test
  void aMissingTopicOrSettingIsNamed() throws IOException {
    settings.put("errors.deadletterqueue.topic.name", "never-made");
    assertThat(replay())
        .satisfies(run -> assertThat(run.exitCode()).isEqualTo(3))
        .extracting(Run::output)
        .asString()
        .contains("never-made", "does not exist");

    settings.remove("errors.deadletterqueue.topic.name");
    assertThat(replay().exitCode()).isEqualTo(2);
  }

  @Test
  void aWrongPasswordIsNamedAndNotShown() throws IOException {
    String right = Files.readString(commandConfig);
    assumeTrue(right.contains("password="), "this broker asks for no password");
    Files.writeString(commandConfig, right.replace("password=\"", "password=\"not-"));

    Run refused = replay();

    assertThat(refused.exitCode()).isEqualTo(3);
    assertThat(refused.output()).contains("Authentication failed").doesNotContain("not-");
  }

  private void assertRefused(String... words) throws IOException {
    assertRefusedWith(replay("--resend", "--to-topic", name), words);
  }

  private void assertRefusedWith(Run refused, String... words) {
    assertThat(refused.exitCode()).isOne();
    assertThat(refused.output()).contains(words);
    assertThat(topics.read(name)).isEmpty();
  }

  /** A record with one field, whose schema is known only under a subject of another topic. */
  private ProducerRecord<byte[], byte[]> avroLetter(String field) {
    GenericRecord record =
        new GenericData.Record(
            SchemaBuilder.record("Row").fields().requiredLong(field).endRecord());
    record.put(field, 7L);
    return new ProducerRecord<>(
        deadLetters, environment.avro().encode(name + field + "-value", record));
  }

  private ProducerRecord<byte[], byte[]> letter(String connector, int offset, Instant published) {
    ProducerRecord<byte[], byte[]> letter =
        new ProducerRecord<>(
            deadLetters, null, published.toEpochMilli(), null, ("value " + offset).getBytes(UTF_8));
    letter.headers().add("trace", new byte[] {1});
    Map.of(
            "topic",
            name,
            "partition",
            "1",
            "offset",
            "" + offset,
            "connector.name",
            connector,
            "exception.message",
            "Too long.")
        .forEach(
            (key, value) -> letter.headers().add("__connect.errors." + key, value.getBytes(UTF_8)));
    return letter;
  }

  private Run replay(String... options) throws IOException {
    Path file = folder.resolve("sink.json");
    new ObjectMapper().writeValue(file.toFile(), Map.of("name", name, "config", settings));
    List<String> arguments =
        new ArrayList<>(
            List.of("replay", "--command-config", commandConfig.toString(), file.toString()));
    arguments.addAll(List.of(options));
    StringWriter output = new StringWriter();
    int exitCode =
        Main.commandLine()
            .setOut(new PrintWriter(output, true))
            .setErr(new PrintWriter(output, true))
            .execute(arguments.toArray(String[]::new));
    return new Run(exitCode, output.toString());
  }

  private static ProducerRecord<byte[], byte[]> because(
      String cause, ProducerRecord<byte[], byte[]> letter) {
    letter.headers().add("__connect.errors.exception.message", cause.getBytes(UTF_8));
    return letter;
  }
}
