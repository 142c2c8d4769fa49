package dev.spanline.it.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.spanline.it.Launch;
import dev.spanline.sandbox.demo.SampleConfig;
import dev.spanline.sandbox.stack.Checkout;
import dev.spanline.sandbox.stack.LocalStack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What can be shown of {@code docker/} without a Docker engine. */
class DockerFilesIT {
  @TempDir Path folder;

  @Test
  void theComposeFileIsValid() {
    Launch.assumeInstalled(folder, "docker-compose");

    assertThat(
            Launch.bash(folder, "docker-compose --file docker/compose.yaml config --services")
                .lines())
        .contains("kafka", "schema-registry", "spanner", "connect", "bigquery", "deploy");
  }

  @Test
  void theDeployScriptStartsEverySampleAndCanRunAgain() {
    Launch.assumeInstalled(folder, "jq");
    try (LocalStack stack = new LocalStack(Duration.ofSeconds(1))) {
      assumeTrue(
          stack.emulator().restAddress().isPresent(), "The emulator's REST address is not known");
      List<SampleConfig> samples =
          Checkout.list(Checkout.root().resolve("config"), "{spanner,bigquery}*").stream()
              .map(file -> SampleConfig.read(file.getFileName().toString()).in(stack))
              .toList();
      // The image has no Debezium, so the script must pass over its samples.
      SampleConfig.read("debezium-mysql.json").writeTo(folder);
      for (SampleConfig sample : samples) {
        // The script must supply the addresses.
        sample.config().keySet().removeIf(key -> key.contains(".emulator."));
        sample.writeTo(folder);
      }
      Map<String, String> bigQuery = stack.bigQuery().addressSettings();
      String deploy =
          "CONNECT_URL=%s REGISTRY_URL=%s SPANNER_GRPC=%s SPANNER_REST=%s BIGQUERY_REST=%s BIGQUERY_GRPC=%s docker/deploy '%s'%n"
              .formatted(
                  stack.connect().worker(0).url(),
                  stack.avro().url(),
                  stack.emulator().grpcAddress(),
                  stack.emulator().restAddress().orElseThrow(),
                  bigQuery.get("bigquery.emulator.rest"),
                  bigQuery.get("bigquery.emulator.grpc"),
                  folder);

      assertThat(Launch.bash(folder, deploy + deploy).lines())
          .hasSize(2 * samples.size())
          .allMatch(line -> line.startsWith("Deployed"));
      for (SampleConfig sample : samples) {
        stack.connect().connector(sample.name()).awaitRunning();
      }
    }
  }
}
