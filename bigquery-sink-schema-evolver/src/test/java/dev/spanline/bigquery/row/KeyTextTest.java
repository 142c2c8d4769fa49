package dev.spanline.bigquery.row;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.common.cdc.Fields;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class KeyTextTest {
  @Example
  void keysAreSpelledAsFormatOneStoresThem() {
    assertThat(
            spell(
                Arrays.asList(
                    -1L,
                    null,
                    true,
                    "é\"%,",
                    new byte[] {0, 'a'},
                    -0.0,
                    0.1f,
                    new BigDecimal("10.50"),
                    new Date(86_400_000))))
        .isEqualTo("-1,null,true,\"%C3%A9%22%25,\",\"%00a\",0x0.0p0,0x1.99999ap-4,10.5,86400000");
  }

  @Property(seed = "1", tries = 50)
  void differentKeysAreSpelledDifferently(@ForAll("keys") List<List<String>> keys) {
    assertThat(keys).map(KeyTextTest::spell).doesNotHaveDuplicates();
  }

  @Provide
  Arbitrary<List<List<String>>> keys() {
    Arbitrary<String> part =
        Arbitraries.of("", ",", "\"", "\",\"", "%22", "null", "\",", ",\"", null);
    return part.list().ofSize(2).list().uniqueElements().ofSize(40);
  }

  private static String spell(List<?> parts) {
    Map<String, Object> holder = new HashMap<>();
    for (int i = 0; i < parts.size(); i++) {
      holder.put("k" + i, parts.get(i));
    }
    return KeyText.of(holder, Fields.names(holder));
  }
}
