package dev.spanline.sink.mapping;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.common.config.Validation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MappingSettingsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mapping.table.overrides | [{A, B}, {C}] | Pair 2 cannot be read
          mapping.table.overrides | [{A, B} {C, D}] | Pair 1 cannot be read
          mapping.table.overrides | [{A, B}, {A, C}] | A is renamed twice
          mapping.column.overrides | [{A.x, B.y}] | source table's name on both sides
          mapping.column.overrides | [{x, y}] | Write table.column
          mapping.drop.columns | t.a, b. | b. does not name a column
          mapping.column.types | t.a:instant | timestamp-micros
          mapping.session.file | gs://bucket/session.json | not a local file
          """)
  void reportsBadTextOnItsKey(String key, String text, String problem) {
    assertThat(problems(Map.of(key, text))).containsOnlyKeys(key);
    assertThat(problems(Map.of(key, text)).get(key)).contains(problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mapping.session.file | password=secret | not JSON. Correct line 1
          mapping.session.file | {"secret":1} | not a session file
          mapping.session.file | {"SrcSchema":{"t1":{}},"SpSchema":{}} | t1 has no text for Name
          mapping.overrides.file | {"renamedTable":{}} | neither renamedTables
          mapping.overrides.file | {"renamedColumns":{"t":"x"}} | renamedColumns.t is not a JSON
          mapping.shards.file | password = secret: { | Correct line 1
          mapping.shards.file | SchemaToShardId { db = ${PATH} } | variable that it does not define
          mapping.shards.file | include file("other.conf") | has an include
          mapping.shards.file | {"shardConfigs":[{"dbName":"d","password":"secret"}]} | logicalShardId
          """)
  void reportsABadFileWithoutQuotingIt(String key, String content, String problem)
      throws IOException {
    assertThat(problems(Map.of(key, file("f", content))).get(key))
        .contains(problem)
        .doesNotContain("secret");
  }

  @Test
  void reportsEveryClashAtOnce() throws IOException {
    String session =
        """
        {"SrcSchema":{"t":{"Name":"a"}},
         "SpSchema":{"t":{"Name":"a","ShardIdColumn":"c","ColDefs":{"c":{"Name":"shard"}}}}}""";

    assertThat(
            problems(
                Map.of(
                    "mapping.session.file", file("session", session),
                    "mapping.overrides.file", file("overrides", "\uFEFF{\"renamedTables\":{}}"),
                    "mapping.table.overrides", "[{A, B}]")))
        .containsOnlyKeys("mapping.shards.file", "mapping.overrides.file");
  }

  @Test
  void shardFilesMustAgree() throws IOException {
    String files =
        file("a", "{SchemaToShardId:{db:\"1\"}}") + "," + file("b", "{SchemaToShardId:{db:\"2\"}}");

    assertThat(problems(Map.of("mapping.shards.file", files)).get("mapping.shards.file"))
        .contains("database db gets a second shard id");
  }

  @Property(seed = "7", tries = 200)
  void overrideStringsReadBackWithAnySpacing(
      @ForAll("renames") Map<String, String> renames, @ForAll boolean spaced) {
    String gap = spaced ? " \n" : "";
    String text =
        renames.entrySet().stream()
            .map(pair -> "{" + gap + pair.getKey() + "," + gap + pair.getValue() + gap + "}")
            .collect(joining(gap + "," + gap, "[" + gap, gap + "]"));

    assertThat(Overrides.parseTables(text)).isEqualTo(renames);
  }

  @Provide
  Arbitrary<Map<String, String>> renames() {
    Arbitrary<String> names = Arbitraries.strings().withChars("aB_.$é9").ofMinLength(1);
    return Arbitraries.maps(names, names).ofMaxSize(5);
  }

  private String file(String name, String content) throws IOException {
    return Files.writeString(folder.resolve(name), content).toString();
  }

  private static Map<String, String> problems(Map<String, String> settings) {
    ConfigDef definition = MappingSettings.KEYS.definition();
    Validation validation = new Validation(definition, settings);
    MappingSettings.validate(validation);
    return validation.result().configValues().stream()
        .filter(value -> !value.errorMessages().isEmpty())
        .collect(toMap(ConfigValue::name, value -> String.join(" ", value.errorMessages())));
  }
}
