package dev.spanline.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextAndNamesTest extends OnStandIn {
  private static final String LOST = "lost-lone-surrogates-total";
  private final Topic topic = new Topic("t");

  @Test
  void schemalessFieldsThatDifferInCaseShareAColumnAtAnyDepth() {
    bq.task()
        .write(
            topic.json("{'id':1,'to':{'city':'a'}}"),
            topic.json("{'ID':2,'TO':{'City':'b','zip':[7,8]}}"),
            topic.json("{'id':3,'to':{'CITY':'c'}}"))
        .kill();
    bq.task().write(topic.json("{'Id':4}"), topic.json("{'iD':'five'}"));

    assertThat(bq.select("t", "id", "to", "id__string"))
        .containsExactly(
            "1|{city=a, zip=[]}|null",
            "2|{city=b, zip=[7, 8]}|null",
            "3|{city=c, zip=[]}|null",
            "4|null|null",
            "null|null|five");
  }

  @Test
  void aRecordWithBothKeepsThemApartFromThenOn() {
    bq.task()
        .write(topic.json("{'id':1}"), topic.json("{'ID':2}"))
        .write(topic.json("{'ID':4,'id':3}"), topic.json("{'ID':5}"))
        .kill();
    bq.task().write(topic.json("{'ID':6}"), topic.json("{'id':7}"), topic.json("{'Id':8}"));

    assertThat(bq.select("t", "id", "ID__11d3633a"))
        .containsExactly("1|null", "2|null", "3|4", "null|5", "null|6", "7|null", "8|null");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void noMixOfSpellingsLosesAValue(int seed) {
    Random random = new Random(seed);
    List<SinkRecord> records =
        IntStream.range(0, 60).mapToObj(i -> topic.next(object(random, 0))).toList();

    bq.task().put(records.subList(0, 5)).write(records.subList(5, 60));

    assertThat(bq.rows("t"))
        .map(TextAndNamesTest::marks)
        .isEqualTo(records.stream().map(record -> marks(record.value())).toList());
  }

  @Test
  void aLoneSurrogateIsACountedLossWhereverItIs() {
    users.alter("*Id STRING", "Doc JSON");
    RunningTask task = bq.task("write.mode=current_state");
    task.write(topic.next(Map.of("s", "whole \uD83D\uDE00?")), users.insert("?", null));
    assertThat(task.metric(LOST)).isZero();

    task.write(
        topic.next(Map.of("s", "a\uD800b")),
        topic.next(Map.of("mixed", List.of(1L, Map.of("\uDC00", true)))),
        topic.next(Map.of("n\uD800", 1L)),
        users.insert("k", "\"\uD800\""));
    assertThat(task.metric(LOST)).isEqualTo(4);
    assertThat(bq.select("t", "s")).contains("a?b");

    task.write(users.insert("k\uD800", null));
    assertThat(task.metric(LOST)).as("the key's column and its text").isEqualTo(6);
  }

  @Test
  void aLoneSurrogateCanBeRefused() {
    RunningTask task = bq.task("refused.losses=lone_surrogates");
    task.write(topic.next(Map.of("s", "\uD800")), topic.next(Map.of("s", "fine")));

    assertThat(bq.select("t", "s")).containsExactly("fine");
    assertThat(task.deadLetters).singleElement().asString().contains("Column s", "lone_surrogates");
  }

  @Test
  void avroThatNoConverterHasReadIsNamed() {
    byte[] avro = "\0\0\0\0\7\2\2\n0.1.0\16spanner\10shop".getBytes(UTF_8);
    RunningTask task = bq.task();
    task.write(topic.next(new String(avro, UTF_8)), topic.next(avro), topic.next(new byte[8]));

    assertThat(task.deadLetters)
        .satisfiesExactly(
            letter -> assertThat(letter).contains("Avro", "StringConverter", "value.converter"),
            letter -> assertThat(letter).contains("Avro", "ByteArrayConverter"));
    assertThat(bq.columns("t")).containsExactly("value BYTES");
  }

  private static Map<String, Object> object(Random random, int depth) {
    List<String> names = List.of("ab", "AB", "Ab", "a.b", "A_B__1EEF715D");
    Map<String, Object> object = new HashMap<>();
    for (int i = random.nextInt(3); i >= 0; i--) {
      object.put(
          names.get(random.nextInt(names.size())),
          depth < 2 && random.nextBoolean()
              ? object(random, depth + 1)
              : "mark" + random.nextInt(1_000_000));
    }
    return object;
  }

  private static List<String> marks(Object row) {
    return List.of(row.toString().split("\\W+")).stream()
        .filter(word -> word.startsWith("mark"))
        .sorted()
        .toList();
  }
}
