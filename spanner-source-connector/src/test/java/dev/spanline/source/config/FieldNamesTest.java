package dev.spanline.source.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class FieldNamesTest {
  @Property(seed = "1", tries = 300)
  void fieldsAreLegalDistinctAndIndependentOfOrderAndTheKeysOfOtherColumns(@ForAll long seed) {
    Random random = new Random(seed);
    List<CapturedColumn> columns = new ArrayList<>();
    Stream.generate(() -> "a1_é".charAt(random.nextInt(4)) + "" + " _-a".charAt(random.nextInt(4)))
        .distinct()
        .limit(8)
        .forEach(name -> columns.add(column(name, columns.size() < 2 ? columns.size() + 1 : 0)));

    Map<String, String> fields = FieldNames.AVRO.of(columns);

    assertThat(fields.values())
        .hasSize(8)
        .doesNotHaveDuplicates()
        .allMatch(field -> field.matches("[A-Za-z_]\\w*"));
    assertThat(fields).containsAllEntriesOf(FieldNames.AVRO.of(columns.subList(0, 2)));
    Collections.shuffle(columns, random);
    assertThat(FieldNames.AVRO.of(columns)).isEqualTo(fields);
  }

  @Example
  void aLegalNameIsKeptAndTheOneThatWouldCollideGetsItsHash() {
    assertThat(FieldNames.AVRO.of(List.of(column("a b", 0), column("a_b", 0), column("1a", 0))))
        .isEqualTo(Map.of("a b", "a_b_c8687a08", "a_b", "a_b", "1a", "_1a"));
  }

  private static CapturedColumn column(String name, int keyOrdinal) {
    return new CapturedColumn(name, ColumnType.parse("STRING"), keyOrdinal);
  }
}
