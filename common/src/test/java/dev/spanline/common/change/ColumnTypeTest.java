package dev.spanline.common.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerType;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.StringLength;
import org.apache.kafka.connect.data.Schema;

class ColumnTypeTest {
  @Property(seed = "1", tries = 200)
  void aSchemaDeclaresTheTypeThatItWasMadeFor(
      @ForAll @AlphaChars String code, @ForAll boolean array) {
    ColumnType type = new ColumnType(code, array);

    assertThat(ColumnType.declaredBy(type.schema().build())).contains(type);
  }

  @Property(seed = "2", tries = 500)
  void anyTextIsReadWithoutLoss(
      @ForAll String middle, @ForAll boolean opened, @ForAll boolean closed) {
    String text = (opened ? "ARRAY<" : "") + middle + (closed ? ">" : "");

    assertThat(ColumnType.parse(text)).hasToString(text);
  }

  @Property(seed = "1")
  void aTypeIsKnownByItsNameWhateverFollowsIt(
      @ForAll @CharRange(from = 'B', to = 'Z') @StringLength(min = 12, max = 20) String name,
      @ForAll boolean array,
      @ForAll boolean sized) {
    String scalar = sized ? name + "(36)" : name;
    ColumnType expected = new ColumnType(name, array);

    assertThat(declared(array ? "ARRAY<" + scalar + ">(vector_length=>3)" : scalar))
        .isEqualTo(expected);
    assertThat(declared(array ? scalar + "[] vector length 3" : scalar)).isEqualTo(expected);
  }

  @Example
  void declaredTypesGetTheCodesThatRecordsUse() {
    assertThat(declared("ARRAY<PROTO<a.Order>>")).hasToString("ARRAY<PROTO>");
    assertThat(declared("character varying(9)[]")).hasToString("ARRAY<STRING>");
    assertThat(declared("spanner.commit_timestamp")).hasToString("TIMESTAMP");
    assertThat(declared("uuid")).hasToString("UUID");
  }

  @Example
  void aTypeThatSpannerAddsLaterKeepsItsCodeAndPassesAsText() {
    ColumnType later = declared("GEOGRAPHY");

    assertThat(later).hasToString("GEOGRAPHY");
    assertThat(later.element()).isEqualTo(SpannerType.OTHER);
    assertThat(later.schema().type()).isEqualTo(Schema.Type.STRING);
  }

  private static ColumnType declared(String type) {
    return ColumnType.of(Column.of("c", 0, type));
  }
}
