package dev.spanline.common.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;

class FieldReaderTest {
  @Test
  void readsEachHolderRightWhateverItReadBefore() {
    Schema text = Schema.STRING_SCHEMA;
    record Case(Object holder, Object value) {}
    List<Case> cases =
        List.of(
            new Case(
                new Struct(SchemaBuilder.struct().field("a", text).field("b", text))
                    .put("a", "first")
                    .put("b", "other"),
                "first"),
            new Case(
                new Struct(SchemaBuilder.struct().field("b", text).field("a", text))
                    .put("a", "second")
                    .put("b", "other"),
                "second"),
            new Case(new Struct(SchemaBuilder.struct().field("b", text)).put("b", "other"), null),
            new Case(
                new Struct(
                    SchemaBuilder.struct()
                        .field("a", SchemaBuilder.string().optional().defaultValue("default"))),
                null),
            new Case(Map.of("a", "schemaless"), "schemaless"),
            new Case(null, null));
    FieldReader reader = new FieldReader("a");

    for (Case earlier : cases) {
      for (Case later : cases) {
        assertThat(reader.get(earlier.holder())).isEqualTo(earlier.value());
        assertThat(reader.get(later.holder())).isEqualTo(later.value());
      }
    }
  }
}
