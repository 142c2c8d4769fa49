package dev.spanline.sink.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.Positions;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.order.ShadowRow.Patches;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;

class ShadowTextTest {
  @Example
  void formatOneIsReadAndWrittenAsItWasFirstStored() {
    String text = "1|1700000000123|c|16%2FCB002DB0|97895067056|0|2|e-1";
    SourcePosition position =
        Positions.datastreamPostgres(1_700_000_000_123L, "16/CB002DB0", ChangeType.UPDATE, "e-1");
    String patchText = "1|5|s||7|0|1|;1|6|c||9|0|0|,a,b+c";
    SourcePosition partial = Positions.debeziumPostgres(6, false, 9, ChangeType.DELETE);
    Patches patches =
        new Patches(
            Positions.debeziumPostgres(5, true, 7, ChangeType.INSERT),
            Map.of("a", partial, "b c", partial));

    assertThat(ShadowText.position(SourceKind.DATASTREAM_POSTGRESQL, text)).isEqualTo(position);
    assertThat(ShadowText.of(position)).isEqualTo(text);
    assertThat(ShadowText.patches(SourceKind.DEBEZIUM_POSTGRESQL, patchText)).isEqualTo(patches);
    assertThat(ShadowText.of(patches)).isEqualTo(patchText);
  }

  @Property(seed = "34")
  void anyTextAndNumbersSurvive(
      @ForAll @Chars({'|', ';', ',', '%', '+', ' ', 'é', 'a'}) String text,
      @ForAll long number,
      @ForAll ChangeType step,
      @ForAll boolean based) {
    SourcePosition position = Positions.datastreamMySql(number, text, -number, step, text);
    Patches patches =
        new Patches(based ? position.withoutTieBreakers() : null, Map.of(text, position));

    assertThat(ShadowText.patches(position.kind(), ShadowText.of(patches))).isEqualTo(patches);
  }

  @Example
  void aLaterFormatAndDamagedTextAreRefused() {
    for (String text :
        List.of("2|5|s||7|0|1|", "1|5|s||7|0|1", "1|x|s||7|0|1|", "1|5|s|%|7|0|1|", "")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> ShadowText.position(SourceKind.SPANNER, text));
    }
  }
}
