package dev.spanline.sink.mapping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.spanline.sink.Damage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class DamagedMappingTest {
  @TempDir Path folder;

  static Stream<Arguments> settings() {
    return Stream.of(
        Arguments.of(
            "mapping.session.file",
            """
            {"SrcSchema":{"t1":{"Name":"t","Schema":"shop","ColDefs":{"c1":{"Name":"a"},"c2":{"Name":"b"}}}},
             "SpSchema":{"t1":{"Name":"u","ShardIdColumn":"c3",
              "ColDefs":{"c1":{"Name":"x"},"c3":{"Name":"shard"},"c4":{"Name":"synth"}}}},
             "SyntheticPKeys":{"t1":{"ColId":"c4"}}}"""),
        Arguments.of(
            "mapping.overrides.file",
            """
            {"renamedTables":{"t":"u"},"renamedColumns":{"t":{"a":"x","b":"y"}}}"""),
        Arguments.of(
            "mapping.shards.file",
            """
            {"SchemaToShardId":{"shop":"s1"},
             "shardConfigs":[{"streamId":"east","dbName":"shop","logicalShardId":"s2"}]}"""),
        Arguments.of("mapping.table.overrides", "[{Old, New}, {s.Old2, New2}]"),
        Arguments.of("mapping.column.overrides", "[{t.a, t.x}, {s.t.b, s.t.y}]"),
        Arguments.of("mapping.drop.columns", "t.a, s.t.b"),
        Arguments.of("mapping.column.types", "t.at:timestamp-millis, s.t.day:date"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("settings")
  void aDamagedSettingLoadsOrIsRefusedAsConfiguration(String key, String sound) throws IOException {
    assertThat(failure(key, sound)).isNull();
    Random random = new Random(8);
    int refused = 0;
    for (int tries = 0; tries < 400; tries++) {
      String damaged = Damage.to(sound, random);
      Throwable failure = failure(key, damaged);
      if (failure != null) {
        assertThat(failure).as(damaged).isInstanceOf(ConfigException.class);
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  private Throwable failure(String key, String text) throws IOException {
    String value =
        key.endsWith(".file")
            ? Files.writeString(folder.resolve("mapping"), text).toString()
            : text;
    ConfigDef definition = MappingSettings.KEYS.definition();
    return catchThrowable(
        () -> MappingSettings.read(new AbstractConfig(definition, Map.of(key, value), false)));
  }
}
