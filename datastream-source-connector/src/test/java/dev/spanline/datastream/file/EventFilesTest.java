package dev.spanline.datastream.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class EventFilesTest {
  private static final Schema EVENT =
      new Schema.Parser()
          .parse(
              """
              {"type":"record","name":"shop_t","fields":[
               {"name":"source_metadata","type":{"type":"record","name":"m","fields":[
                {"name":"database","type":"string","default":"shop"},
                {"name":"table","type":"string","default":"t"},
                {"name":"primary_keys","type":{"type":"array","items":"string"},"default":["id"]}]}},
               {"name":"payload","type":{"type":"record","name":"payload","fields":[
                {"name":"id","type":"long"},
                {"name":"at","type":["null",{"type":"long","logicalType":"timestamp-micros"}]},
                {"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}},
                {"name":"ratio","type":"float"},
                {"name":"raw","type":"bytes"},
                {"name":"none","type":["null","bytes"],"default":null},
                {"name":"days","type":{"type":"record","name":"multidimensionalArray_days","fields":[
                 {"name":"nestedArray","default":null,
                  "type":["null",{"type":"array","items":"multidimensionalArray_days"}]},
                 {"name":"elementValue","default":null,
                  "type":["null",{"type":"int","logicalType":"date"}]}]}}]}}]}
              """);

  private static final String ONE = line(1, "é");
  private static final String TWO = line(2, "b");

  @Test
  void writesAvroEventsInFormatTwo() throws IOException {
    Reading reading = read(".avro", avro(1));

    assertThat(reading.problems).isEmpty();
    assertThat(reading.events.get(0).key()).isEqualTo("[\"shop\",\"t\",0]");
    assertThat(reading.values())
        .containsExactly(
            """
            {"spanline_load":2,\
            "source_metadata":{"database":"shop","table":"t","primary_keys":["id"]},\
            "payload":{"id":0,"at":1707380130000001,"price":"1.00","ratio":"NaN","raw":"3q0=",\
            "none":null,"days":[7,null]},\
            "spanline_types":{"id":"long","at":"timestamp-micros","price":"decimal(9,2)",\
            "ratio":"float","raw":"bytes","none":"bytes","days":"date[]"}}""");
  }

  @Property(seed = "11", tries = 150)
  void anAvroFileThatIsCutInsideABlockIsReported(@ForAll @IntRange(min = 1, max = 1500) int cut)
      throws IOException {
    byte[] whole = avro(3);
    int length = Math.max(0, whole.length - cut);
    boolean betweenBlocks =
        List.of(avro(0).length, avro(1).length, avro(2).length).contains(length);

    Reading reading = read(".avro", Arrays.copyOf(whole, length));

    assertThat(reading.problems).hasSize(betweenBlocks ? 0 : 1);
  }

  static Stream<byte[]> spellings() throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write((ONE + "\n" + TWO).getBytes(UTF_8));
    }
    return Stream.of(
        ("\uFEFF" + ONE + "\r\n\r\n \t\r\n\uFEFF" + TWO + "\r\n").getBytes(UTF_8),
        (ONE + "\r" + TWO).getBytes(UTF_8),
        (ONE + TWO).getBytes(UTF_8),
        (ONE + "\r\n" + TWO).getBytes(UTF_16),
        ("\uFEFF[" + ONE + ",\n" + TWO + "]").getBytes(UTF_8),
        (ONE + "\n" + TWO).replace("{", "{\r\n  ").getBytes(UTF_8),
        (ONE + "\n" + TWO).replace("{", "{\r\n  ").getBytes(UTF_16),
        zipped.toByteArray());
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void jsonGivesTheSameRecordsHoweverItWasSaved(byte[] content) throws IOException {
    Reading reading = read(".jsonl", content);

    assertThat(reading.problems).isEmpty();
    assertThat(reading.values()).containsExactly(ONE, TWO);
  }

  @Test
  void namesEachBadLineAndKeepsItsNeighbours() throws IOException {
    String content = String.join("\n", line(1, "a"), "{\"cut\":", "", "{\"a\":1}", ONE, TWO);

    Reading reading = read(".jsonl", content.getBytes(ISO_8859_1));

    assertThat(reading.values()).containsExactly(line(1, "a"), TWO);
    assertThat(reading.problems)
        .satisfiesExactly(
            problem -> assertThat(problem).contains(".jsonl:2: Bad JSON"),
            problem -> assertThat(problem).contains(".jsonl:4: This is not a Datastream event"),
            problem -> assertThat(problem).contains(".jsonl:5: The line is not UTF-8"));
  }

  @Test
  void aSyntaxErrorQuotesNoValue() throws IOException {
    Reading reading = read(".jsonl", (TWO + "\n{\"name\": secret}").getBytes(ISO_8859_1));

    assertThat(reading.problems)
        .singleElement()
        .asString()
        .contains(":2: Bad JSON")
        .doesNotContain("secret");
  }

  @Test
  void aRowHasOneKeyInEveryForm() throws IOException {
    String flat =
        """
        {"id":1,"_metadata_schema":"shop","_metadata_table":"t","_metadata_primary_keys":["id"]}""";
    String deadLetter = "{\"message\":" + flat + ",\"error_message\":\"x\"}";

    Reading reading = read(".jsonl", String.join("\n", ONE, flat, deadLetter).getBytes(UTF_8));

    assertThat(reading.events)
        .extracting(FileEvent::key)
        .hasSize(3)
        .containsOnly("[\"shop\",\"t\",1]");
  }

  @Property(seed = "12", tries = 300)
  void aDamagedLineIsPublishedOrReportedAndCostsNoOther(
      @ForAll @IntRange(max = 110) int at, @ForAll byte replacement) throws IOException {
    byte[] content = String.join("\n", ONE, line(3, "c"), TWO).getBytes(UTF_8);
    content[ONE.getBytes(UTF_8).length + 1 + at] = replacement;

    Reading reading = read(".jsonl", content);

    assertThat(reading.values()).startsWith(ONE).endsWith(TWO);
    assertThat(reading.events.size() + reading.problems.size()).isGreaterThanOrEqualTo(3);
  }

  @Property(seed = "13", tries = 1000)
  void aDamagedFileOfAnySpellingIsPublishedOrReported(
      @ForAll @IntRange(max = 6) int spelling,
      @ForAll @IntRange(max = 999) int at,
      @ForAll byte replacement)
      throws IOException {
    byte[] content = spellings().toList().get(spelling);
    content[at % content.length] = replacement;

    Reading reading = read(".jsonl", content);

    assertThat(reading.events.size() == 2 || !reading.problems.isEmpty())
        .as("both events, or a problem")
        .isTrue();
  }

  private static String line(int id, String name) {
    return """
        {"source_metadata":{"database":"shop","table":"t","primary_keys":["id"]},\
        "payload":{"id":%d,"name":"%s","price":0.10000000000000000000010,"zero":-0.0}}"""
        .formatted(id, name);
  }

  /** A container with one event in each block. */
  private static byte[] avro(int events) throws IOException {
    Schema payload = EVENT.getField("payload").schema();
    Schema days = payload.getField("days").schema();
    List<GenericRecord> elements =
        List.of(
            new GenericRecordBuilder(days).set("elementValue", 7).build(),
            new GenericRecordBuilder(days).build());
    GenericRecord metadata =
        new GenericRecordBuilder(EVENT.getField("source_metadata").schema()).build();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileWriter<GenericRecord> file = new DataFileWriter<>(new GenericDatumWriter<>())) {
      file.create(EVENT, bytes);
      for (long id = 0; id < events; id++) {
        GenericRecord row =
            new GenericRecordBuilder(payload)
                .set("id", id)
                .set("at", 1707380130000001L)
                .set("price", ByteBuffer.wrap(new byte[] {100}))
                .set("ratio", Float.NaN)
                .set("raw", ByteBuffer.wrap(new byte[] {(byte) 0xde, (byte) 0xad}))
                .set("days", new GenericRecordBuilder(days).set("nestedArray", elements).build())
                .build();
        file.append(
            new GenericRecordBuilder(EVENT)
                .set("source_metadata", metadata)
                .set("payload", row)
                .build());
        file.sync();
      }
    }
    return bytes.toByteArray();
  }

  private static Reading read(String suffix, byte[] content) throws IOException {
    Path file = Files.write(Files.createTempFile("events", suffix), content);
    Reading reading = new Reading(new ArrayList<>(), new ArrayList<>());
    try {
      EventFiles.read(file, reading.events::add, reading.problems::add);
    } finally {
      Files.delete(file);
    }
    return reading;
  }

  private record Reading(List<FileEvent> events, List<String> problems) {
    List<String> values() {
      return events.stream().map(FileEvent::value).toList();
    }
  }
}
