package dev.spanline.common.spanner;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnTest {
  @ParameterizedTest
  @CsvSource({
    "STRING(MAX), STRING, false, 2621440",
    "character varying, STRING, false, 2621440",
    "BYTES(MAX), BYTES, false, 10485760",
    "ARRAY<FLOAT32>(vector_length=>3), FLOAT32, true, 10485760",
    "real[] vector length 3, FLOAT32, true, 10485760",
    "numeric, PG_NUMERIC, false, 10485760",
    "spanner.commit_timestamp, TIMESTAMP, false, 10485760",
    "ARRAY<PROTO<a.B>>, PROTO, true, 10485760",
    "ENUM<a.B>, ENUM, false, 10485760",
    "TOKENLIST, OTHER, false, 10485760"
  })
  void readsDeclaredTypes(String declared, SpannerType type, boolean array, int maxLength) {
    assertThat(Column.of("c", 0, declared))
        .extracting(Column::type, Column::array, Column::maxLength)
        .containsExactly(type, array, maxLength);
  }

  @Property(seed = "35", tries = 200)
  void readsLengthsInEitherDialect(
      @ForAll @IntRange(min = 1, max = 2_621_440) int length,
      @ForAll boolean array,
      @ForAll boolean postgres) {
    String scalar = (postgres ? "character varying(%d)" : "STRING(%d)").formatted(length);
    String arrayOf = postgres ? scalar + "[]" : "ARRAY<" + scalar + ">";

    assertThat(Column.of("c", 0, array ? arrayOf : scalar))
        .extracting(Column::type, Column::array, Column::maxLength)
        .containsExactly(SpannerType.STRING, array, length);
  }
}
