package dev.spanline.it.migration;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checker finds the faults that are planted in a copy. */
class CheckerTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      NUMBER | 18446744073709551615 | 18446744073709551615.0 | -1
      BITS | 258 | AQI= | AgE=
      BYTES | 00ff | AP8= | AP8A
      TEXT | NULL | NULL |
      TEXT | long | long | __debezium_unavailable_value
      FLOAT | 1.2345678 | 1.2345677614212036 | 1.23457
      JSON | {"a":1,"b":9007199254740993} | {"b":9007199254740993,"a":1} | {"a":1,"b":9007199254740992}
      DATE | infinity | 9999-12-31 | -5877611-06-21
      INSTANT | 1970-01-01 00:00:01.000001+00 | 1.000001 | 1970-01-01T00:00:01Z
      TIME | 00:00:10 | 00:00:10.000000 | 00:00:01
      """)
  void findsAWrongValueAndAMissingExtraOrDoubledRow(
      Family family, String source, String right, String wrong) {
    assertThat(differences(family, source, row(1, right))).isEmpty();
    assertThat(differences(family, source, row(1, wrong))).containsExactly("v");
    assertThat(differences(family, source)).containsExactly(Checker.ROWS);
    assertThat(differences(family, source, row(1, right), row(1, right)))
        .containsExactly(Checker.ROWS);
    assertThat(differences(family, source, row(1, right), row(2, right)))
        .containsExactly(Checker.ROWS);
  }

  @Test
  void comparesTheTextSiblingOnlyWhereItsColumnIsNull() {
    assertThat(differences(Family.TIME, "838:59:59", withSibling(null, "838:59:59"))).isEmpty();
    assertThat(differences(Family.TIME, "838:59:59", withSibling(null, "-838:59:59")))
        .containsExactly("v");
    assertThat(differences(Family.TIME, "838:59:59", withSibling(null, null))).containsExactly("v");
    assertThat(differences(Family.TIME, "838:59:59", withSibling("22:59:59", "838:59:59")))
        .containsExactly("v");
    assertThat(differences(Family.TIME, null, withSibling(null, "838:59:59"))).containsExactly("v");
  }

  @SafeVarargs
  private static List<String> differences(
      Family family, String source, Map<String, Object>... copy) {
    return Checker.compare(
            "t",
            Map.of("id", SqlType.INT, "v", SqlType.of("", family, "")),
            List.of(row(1, source)),
            List.of(copy),
            false)
        .stream()
        .map(Checker.Difference::column)
        .toList();
  }

  private static Map<String, Object> withSibling(String value, String sibling) {
    Map<String, Object> row = row(1, value);
    row.put("v__string", sibling);
    return row;
  }

  private static Map<String, Object> row(int id, String value) {
    Map<String, Object> row = new HashMap<>(Map.of("id", id));
    row.put("v", value);
    return row;
  }
}
