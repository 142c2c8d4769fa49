package dev.spanline.tools.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.common.change.ColumnType;
import dev.spanline.tools.verify.KeyObservations.Agreement;
import dev.spanline.tools.verify.KeyObservations.Pass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
  /** The four reads of a key, in order of time; "-" is no row. */
  @ParameterizedTest
  @CsvSource({
    "a b a b, WRONG",
    "- b - b, WRONG",
    "a - a -, WRONG",
    "a b b b, EQUAL",
    "a b b c, EQUAL",
    "a - - c, EQUAL",
    "- - a b, EQUAL",
    "a b a c, SUSPECT",
    "a b c b, SUSPECT"
  })
  void aRowIsWrongOnlyIfNeitherSideMovedWhileTheConnectorsCaughtUp(
      String reads, Agreement verdict) {
    KeyObservations seen = new KeyObservations();
    Iterator<String> values = List.of(reads.split(" ")).iterator();
    for (Pass read : Pass.values()) {
      String value = values.next();
      seen.add(read, value.equals("-") ? RowDigest.ABSENT : RowDigest.of(List.of(value)));
    }

    assertThat(seen.judge(false)).isEqualTo(verdict);
  }

  @Property(seed = "1", tries = 20)
  void aFileTooLargeToLoadYieldsEachKeyOnceWithAllItsRows(
      @ForAll @Size(min = 30, max = 120) List<@IntRange(max = 40) Integer> keys)
      throws IOException {
    Path folder = Files.createTempDirectory("digests");
    DigestFile file = new DigestFile(folder, 100);
    keys.forEach(key -> file.add("é" + key, Pass.COPY, RowDigest.of(List.of("x"))));

    List<String> found = new ArrayList<>();
    file.drain((key, seen) -> found.add(key + " " + seen.in(Pass.COPY).rows()));

    assertThat(found)
        .containsExactlyInAnyOrderElementsOf(
            keys.stream()
                .distinct()
                .map(key -> "é" + key + " " + Collections.frequency(keys, key))
                .toList());
    assertThat(folder).isEmptyDirectory();
    Files.delete(folder);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          JSON | {"b":1.0,"a":[100]} | {"a": [1e2], "b": 1} | true | true
          JSON | [9007199254740993] | [9007199254740992] | false | false
          JSON | null | | false | false
          STRING | NULL | | false | false
          STRING | 1.0 | 1 | false | false
          PG_NUMERIC | NaN | NaN | true | true
          FLOAT32 | 0.1 | 0.10000000149011612 | true | true
          FLOAT64 | 0.1 | 0.10000000149011612 | false | false
          TIMESTAMP | 2024-01-01T00:00:00.000001999Z | 2024-01-01T00:00:00.000001Z | false | true
          """)
  void valuesAreEqualByMeaning(
      String type, String a, String b, boolean exactly, boolean inBigQuery) {
    assertThat(equal(CellFormat.EXACT, type, a, b)).isEqualTo(exactly);
    assertThat(equal(CellFormat.AS_IN_BIGQUERY, type, a, b)).isEqualTo(inBigQuery);
  }

  @Test
  void onlyBigQueryMayLoseTheNullsOfArrays() {
    for (CellFormat cells : CellFormat.values()) {
      boolean lossy = cells == CellFormat.AS_IN_BIGQUERY;
      assertThat(equal(cells, "ARRAY<STRING>", Arrays.asList("a", null), List.of("a")))
          .isEqualTo(lossy);
      assertThat(equal(cells, "ARRAY<STRING>", null, List.of())).isEqualTo(lossy);
      assertThat(equal(cells, "ARRAY<STRING>", List.of("a", "b"), List.of("a\",\"b"))).isFalse();
    }
  }

  private static boolean equal(CellFormat cells, String type, Object a, Object b) {
    return cells.text(ColumnType.parse(type), a).equals(cells.text(ColumnType.parse(type), b));
  }
}
