package dev.spanline.source.lineage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import dev.spanline.source.lineage.Cursor.Mark;
import dev.spanline.source.lineage.Ledger.Grant;
import dev.spanline.source.time.Nanos;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.apache.kafka.connect.errors.ConnectException;

class OffsetFormatTest {
  /** As the first release stores it. Never change this: later releases must still read it. */
  private static final Map<String, Object> FORMAT_1 =
      Map.of(
          "format", 1L,
          "stream", "projects/p/instances/i/databases/d/changeStreams/s",
          "epoch", 3L,
          "tasks", 2L,
          "request", "again:orders",
          "watermark", "2026-01-31T11:59:59.999999999Z",
          "floor", "2026-01-31T11:59:00Z",
          "work",
              """
              {"items":[\
              {"time":1769860800000000000,"token":"abc","marks":[{"transaction":"MTI=","sequence":4,"step":7}]},\
              {"time":1769860801000000000,"id":"range","table":"s.orders","after":"CgMaATU=","until":"CgMaATk="},\
              {"grantedTo":1,"time":1769860802000000000,"token":"def","awaiting":["ungWv48Bz-pBQUDe"]}],\
              "adopted":{"ungWv48Bz-pBQUDe":1769860790000000000},"finished":{"other":1769860802000000000}}""");

  @Example
  void readsAndWritesFormat1() {
    long noon = 1769860800000000000L;
    long second = Nanos.PER_SECOND;
    Ledger ledger =
        new Ledger(
            new Terms("projects/p/instances/i/databases/d/changeStreams/s", 2, "again:orders"),
            3,
            noon - 1,
            noon - 60 * second,
            List.of(
                StreamPartition.of(
                    "abc", new Cursor(noon, List.of(new Mark("MTI=", 4, 7))), List.of()),
                new SnapshotRange("range", "s.orders", noon + second, key("5"), key("9"))),
            List.of(
                new Grant(
                    1,
                    StreamPartition.of(
                        "def", Cursor.at(noon + 2 * second), List.of(Work.idOf("abc"))))),
            Map.of(Work.idOf("abc"), noon - 10 * second),
            Map.of("other", noon + 2 * second));

    assertThat(OffsetFormat.decode(FORMAT_1)).isEqualTo(ledger);
    assertThat(OffsetFormat.encode(ledger).keySet()).isEqualTo(FORMAT_1.keySet());
    OffsetFormat.encode(ledger)
        .forEach((field, value) -> assertThat(value).hasToString(FORMAT_1.get(field).toString()));
    assertThat(OffsetFormat.keyOf(1)).isEqualTo(Map.of("task", 1));
  }

  @Example
  void aMarkOfFormat1CoversEveryLowerSequence() {
    Cursor cursor = ((StreamPartition) OffsetFormat.decode(FORMAT_1).work().get(0)).cursor();

    assertThat(cursor.covers(cursor.time(), new Mark("MTI=", 1, 99))).isTrue();
    assertThat(cursor.covers(cursor.time(), new Mark("MTI=", 4, 7))).isTrue();
    assertThat(cursor.covers(cursor.time(), new Mark("MTI=", 4, 9))).isFalse();
  }

  @Example
  void readsAndWritesFormat2() {
    String work =
        """
        {"items":[{"time":1769860800000000000,"token":"abc",\
        "marks":[{"transaction":"MTI=","sequence":4,"step":2147483647}],\
        "gaps":{"MTI=":"1-1 2:3-3"}}],"adopted":{},"finished":{}}""";
    Map<String, Object> offset = with("work", work);
    offset.put("format", 2);
    long noon = 1769860800000000000L;
    Cursor cursor =
        Cursor.at(noon)
            .after(noon, new Mark("MTI=", 4, Mark.WHOLE))
            .after(noon, new Mark("MTI=", 0, Mark.WHOLE))
            .after(noon, new Mark("MTI=", 2, 3));

    Ledger ledger = OffsetFormat.decode(offset);

    assertThat(ledger.work()).containsExactly(StreamPartition.of("abc", cursor, List.of()));
    assertThat(OffsetFormat.encode(ledger)).containsEntry("format", 2).containsEntry("work", work);
  }

  @Property(seed = "1")
  void anyTextSurvives(
      @ForAll String text, @ForAll @LongRange(max = 4_000_000_000_000_000_000L) long time) {
    Cursor cursor = new Cursor(time, List.of(new Mark(text, time, 1)));
    List<Work> work =
        List.of(
            StreamPartition.of(text, cursor, List.of(text)),
            new SnapshotRange(text, text, time, ListValue.getDefaultInstance(), null));
    Ledger ledger =
        new Ledger(
            new Terms(text, 1, text), 1, time, 0, work, List.of(), Map.of(text, time), Map.of());

    assertThat(OffsetFormat.decode(OffsetFormat.encode(ledger))).isEqualTo(ledger);
  }

  @Property(seed = "2")
  void damageIsReportedWithoutBeingQuoted(
      @ForAll @IntRange(max = 400) int at, @ForAll char replacement) {
    StringBuilder work = new StringBuilder((String) FORMAT_1.get("work"));
    work.setCharAt(at % work.length(), replacement);

    Throwable failure = catchThrowable(() -> OffsetFormat.decode(with("work", work.toString())));

    if (failure != null) {
      assertThat(failure)
          .isInstanceOf(ConnectException.class)
          .hasMessageContaining("rewind")
          .hasNoCause();
    }
  }

  @Example
  void aLaterFormatIsRefusedByNumber() {
    assertThatThrownBy(() -> OffsetFormat.decode(with("format", 3)))
        .hasMessageContaining("format 3");
  }

  @Example
  void usersMayWriteARewindOrASavedOffsetAndNothingElse() {
    Map<String, Object> rewind = Map.of("rewind", "2026-01-31T13:00:00+01:00");
    OffsetFormat.check(Map.of("task", 0), rewind);
    OffsetFormat.check(Map.of("task", 1), FORMAT_1);

    assertThat(OffsetFormat.rewindOf(rewind)).hasValue(1769860800000000000L);
    assertThatThrownBy(() -> OffsetFormat.check(Map.of("task", 1), rewind))
        .hasMessageContaining("alone");
    assertThatThrownBy(() -> OffsetFormat.check(Map.of("task", "0"), rewind))
        .hasMessageContaining("<number>");
    assertThatThrownBy(() -> OffsetFormat.check(Map.of("task", 0), Map.of("rewind", "noon")))
        .hasMessageContaining("one field");
    assertThatThrownBy(
            () ->
                OffsetFormat.check(Map.of("task", 0), Map.of("watermark", "2026-01-31T12:00:00Z")))
        .hasMessageContaining("rewind");
  }

  private static Map<String, Object> with(String field, Object value) {
    Map<String, Object> offset = new HashMap<>(FORMAT_1);
    offset.put(field, value);
    return offset;
  }

  private static ListValue key(String part) {
    return ListValue.newBuilder().addValues(Value.newBuilder().setStringValue(part)).build();
  }
}
