package dev.spanline.it.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.it.TestEnvironment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Recordings of unusual layouts, and Datastream's Avro through a registry and its converter. */
class FormatSamplesIT {
  private static final String[] TABLES = {
    """
    CREATE TABLE locations (location_id INT64, street_address STRING(40), postal_code STRING(12),
      city STRING(30), state_province STRING(25), country_id STRING(2), timestamp_with_tz TIMESTAMP,
      update_timestamp_micros TIMESTAMP) PRIMARY KEY (location_id)""",
    """
    CREATE TABLE source_table (binary_content BYTES(4), integer_field INT64,
      integer_array_field ARRAY<INT64>, string_array ARRAY<STRING(MAX)>, json_column ARRAY<JSON>,
      jsonb_column ARRAY<JSON>, uuid_array ARRAY<STRING(36)>) PRIMARY KEY (binary_content)""",
    """
    CREATE TABLE numbers (id INT64, bitty INT64, booly INT64, tiny INT64, small INT64,
      medium INT64, inty INT64, big INT64, floater FLOAT32, doubler FLOAT64, decimaler NUMERIC,
      tinyu INT64, smallu INT64, mediumu INT64, intyu INT64, bigu NUMERIC) PRIMARY KEY (id)""",
    """
    CREATE TABLE people (id INT64, email STRING(MAX), first_name STRING(MAX), last_name STRING(MAX),
      gender STRING(1), birth_date DATE, created_at TIMESTAMP, datetime_at TIMESTAMP, col INT64,
      timestamp_with_tz TIMESTAMP) PRIMARY KEY (id)"""
  };
  private static final String UNUSED_TIMES =
      "LOCATIONS.update_timestamp_millis,LOCATIONS.update_time_micros,LOCATIONS.update_time_millis";

  private final Path samples = RecordedCase.recordings().resolve("format-samples");

  @Test
  void everySampleIsAppliedOrRefusedWithItsCause() {
    try (Sink sink = sinkForSamples().with("mapping.drop.columns", UNUSED_TIMES).start()) {
      Sink.load(sink.topic, List.of(samples));
      sink.awaitDrained();

      assertMySqlAndPostgresRows(sink);
      // The Oracle sample's times lie beyond the year 9999.
      assertThat(sink.deadLetters())
          .hasSize(23)
          .allMatch(
              letter -> letter.cause().matches(".*update_timestamp_micros.*years 1 to 9999.*"));
    }
  }

  @Test
  void theSamplesGiveTheSameRowsThroughTheAvroConverter() throws IOException {
    try (Sink sink =
        sinkForSamples()
            .with("mapping.drop.columns", UNUSED_TIMES + ",LOCATIONS.update_timestamp_micros")
            .with(TestEnvironment.get().avro().converterSettings("value.converter"))
            .start()) {
      sendAvro(
          sink,
          List.of(
              samples.resolve("avro_file_ut.avro"),
              samples.resolve("bytearray.avro"),
              samples.resolve("mysql_numbers_test.avro"),
              samples.resolve("mysql_people_test.avro")));
      sink.awaitDrained();

      assertThat(sink.deadLetters()).map(Sink.DeadLetter::cause).isEmpty();
      assertMySqlAndPostgresRows(sink);
      assertThat(sink.target.query("SELECT city, timestamp_with_tz FROM locations"))
          .hasSize(23)
          .contains(Map.of("city", "Roma", "timestamp_with_tz", "2022-10-13T14:30:00.000056Z"));
    }
  }

  @Test
  void everyMySqlTypeArrivesThroughTheAvroConverterOnceTimeIsDeclared() throws IOException {
    RecordedCase recorded = RecordedCase.named("types-default");
    try (Sink sink =
        Sink.into(recorded.ddl())
            .with("mapping.column.types", "AllDatatypeColumns2.time_column:time-interval-micros")
            .with(TestEnvironment.get().avro().converterSettings("value.converter"))
            .start()) {
      sendAvro(sink, recorded.files());
      sink.awaitDrained();

      recorded.assertRows(sink.target, recorded.expected().path("tables"), "through Avro");
    }
  }

  private static Sink sinkForSamples() {
    return Sink.into(TABLES)
        .with("mapping.column.overrides", "[{people._0col, people.col}]")
        .withDeadLetters();
  }

  private static void assertMySqlAndPostgresRows(Sink sink) {
    assertThat(sink.target.query("SELECT binary_content FROM source_table"))
        .containsExactly(Map.of("binary_content", "3q2+7w=="));
    assertThat(sink.target.query("SELECT doubler, decimaler, intyu, bigu FROM numbers"))
        .containsExactlyInAnyOrder(
            Map.of("doubler", 1.0, "decimaler", "1", "intyu", "1", "bigu", "1"),
            Map.of("doubler", 1.3, "decimaler", "11.22", "intyu", "4294967295", "bigu", "0"));
    assertThat(sink.target.query("SELECT birth_date, timestamp_with_tz FROM people WHERE id = 1"))
        .containsExactly(
            Map.of("birth_date", "2020-01-01", "timestamp_with_tz", "2020-10-13T14:30:00.056483Z"));
  }

  /** Several tables share the topic, so its subject must take any schema. */
  private static void sendAvro(Sink sink, List<Path> files) throws IOException {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    String subject = sink.topic + "-value";
    TestEnvironment.get().avro().allowAnySchemaChange(sink.topic);
    for (Path file : files) {
      try (DataFileReader<GenericRecord> events =
          new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
        for (GenericRecord event : events) {
          byte[] value = TestEnvironment.get().avro().encode(subject, event);
          records.add(new ProducerRecord<>(sink.topic, value));
        }
      }
    }
    TestEnvironment.get().topics().send(records);
  }
}
