package dev.spanline.sink.event;

import static dev.spanline.sink.event.Decoding.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.common.change.Position;
import dev.spanline.sink.kind.Positions;
import org.junit.jupiter.api.Test;

class SpanlineEventsTest {
  private static final String UPDATE =
      """
      {"op":"u","before":{"id":1,"n":null,"day":null,"note":null},"before_missing":["n","day","note"],\
      "after":{"id":1,"n":"WWgvAA==","day":1,"note":null},"unchanged":["note"],\
      "source":{"connector":"spanner","table":"s.t","spanline_format":1,\
      "position":"0000000000000009/0000000000000002/00000003"}}""";

  private final Decoding decoding =
      new Decoding(table("s.t", "*id INT64", "n NUMERIC", "day DATE", "note STRING(9)"));

  @Test
  void anUnchangedColumnIsAbsentAndNotNull() {
    assertThat(decoding.rows(UPDATE)).isEqualTo("PARTIAL s.t id=1 n=1.5 day=1970-01-02");
    assertThat(decoding.rows(UPDATE.replace("[\"note\"]", "[]")))
        .isEqualTo("UPSERT s.t id=1 n=1.5 day=1970-01-02 note=NULL");
    assertThat(decoding.change(UPDATE).position())
        .isEqualTo(Positions.spanner(new Position(9, 2, 3)));
  }

  @Test
  void anUpdateIsWholeIfItLacksOnlyWhatTheTargetDoesNotStore() {
    Decoding computed =
        new Decoding(table("s.t", "*id INT64", "n NUMERIC", "day DATE", "=note DATE"));

    assertThat(computed.rows(UPDATE)).startsWith("UPSERT");
  }

  @Test
  void aDeleteTakesItsKeyFromTheOldRow() {
    assertThat(decoding.rows(UPDATE.replace("\"u\"", "\"d\""))).isEqualTo("DELETE s.t id=1");
  }

  @Test
  void aDamagedEventDecodesOrIsABadRecord() {
    decoding.checkDamaged(UPDATE, 1);
    decoding.checkDamaged(UPDATE.replace("\"u\"", "\"d\""), 2);
  }

  @Test
  void refusesANewerFormatAndTextThatIsBothNumberAndBase64() {
    assertThatThrownBy(() -> decoding.rows(UPDATE.replace("format\":1", "format\":3")))
        .hasMessageContaining("Upgrade");
    assertThatThrownBy(() -> decoding.rows(UPDATE.replace("WWgvAA==", "12345678")))
        .hasMessageContaining("both as a number and as base64");
  }

  @Test
  void refusesAdjustedNamesWithoutTheSchemaThatUndoesThem() {
    assertThatThrownBy(() -> decoding.rows(UPDATE.replace("format\":1", "format\":2")))
        .hasMessageContainingAll("spanline.name", "keep schemas");
  }

  @Test
  void refusesAListOfAbsentColumnsThatNamesNoField() {
    assertThatThrownBy(() -> decoding.rows(UPDATE.replace("[\"note\"]", "[\"my note\"]")))
        .hasMessageContainingAll("unchanged names my note", "field.name.adjustment.mode");
    assertThatThrownBy(() -> decoding.rows(UPDATE.replace("[\"n\",", "[\"n n\",")))
        .hasMessageContaining("before_missing names n n");
  }
}
