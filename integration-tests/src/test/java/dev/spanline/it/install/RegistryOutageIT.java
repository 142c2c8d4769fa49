package dev.spanline.it.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.spanline.common.config.RegistryRetries;
import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.demo.SampleConfig;
import dev.spanline.sandbox.registry.RegistryStandIn;
import dev.spanline.sandbox.stack.AvroRegistry;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Connector;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegistryOutageIT {
  private static final Duration OUTAGE = Duration.ofMinutes(2);

  @ParameterizedTest
  @ValueSource(
      strings = {"spanner-source", "bigquery-sink", "spanner-sink", "spanner-sink-separate-shadow"})
  void everySampleHasTheRetriesOnceItUsesARegistry(String sample) {
    Map<String, String> settings = new HashMap<>(SampleConfig.read(sample + ".json").config());
    settings.putAll(addressOf("http://registry"));

    assertThat(RegistryRetries.missingFrom(settings)).isEmpty();
  }

  @Test
  void eachTaskWarnsAtItsStartWithoutThem() {
    ConnectCluster cluster = TestEnvironment.get().connect();
    try (BothPipelines pipelines = new BothPipelines(Map.of("errors.retry.timeout", "0"))) {
      int logged = cluster.worker(0).log().length();
      pipelines.carryARow(cluster);

      assertThat(cluster.worker(0).log().substring(logged).lines())
          .filteredOn(line -> line.matches(".*WARN.*schema registry.*errors.retry.timeout.*"))
          .hasSizeGreaterThanOrEqualTo(3);
    }
  }

  @Test
  @Tag("long")
  void theSamplesRideOutARegistryThatRefusesConnections() throws InterruptedException {
    assumeTrue(AvroRegistry.usesConfluent(), "the retries are those of Confluent's converter");
    try (RegistryStandIn registry = new RegistryStandIn();
        BothPipelines pipelines = new BothPipelines(addressOf(registry.url()))) {
      List<Connector> connectors = pipelines.carryARow(TestEnvironment.get().connect());
      Connector source = connectors.get(0);
      // A task that starts again has no schema cached, and each must meet a record that needs one.
      connectors.subList(1, 3).forEach(Connector::stop);
      pipelines.insert(2);
      source.await("the second change", () -> pipelines.published() >= 2);
      source.stop();
      pipelines.insert(3);

      registry.close();
      connectors.forEach(Connector::resume);
      Thread.sleep(OUTAGE.toMillis());
      registry.reopen();

      pipelines.awaitRows(connectors, 3);
    }
  }

  private static Map<String, String> addressOf(String url) {
    return Map.of(
        "key.converter.schema.registry.url", url, "value.converter.schema.registry.url", url);
  }
}
