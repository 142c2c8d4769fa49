package dev.spanline.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.WorkerOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerVersionsIT {
  @Test
  @Tag("long")
  void alsoOnTheLastWorkerOfVersion3() {
    allRunTogetherBesideDebezium("kafka-3.9", "3.9.");
  }

  @ParameterizedTest
  @CsvSource({"kafka-3.6, 3.6.", "kafka, 4.4."})
  void allRunTogetherBesideDebezium(String runtime, String version) {
    WorkerOptions stock =
        WorkerOptions.ONE_WORKER
            .withRuntime(runtime)
            .withPlugin("debezium-spanner")
            .withSetting("plugin.discovery", "hybrid_warn");
    try (ConnectCluster cluster = TestEnvironment.get().startConnect(stock);
        BothPipelines pipelines = new BothPipelines()) {
      assertThat(cluster.call("GET", "/", null).bodyOrThrow().path("version").asText())
          .startsWith(version);
      assertThat(
              cluster
                  .call("GET", "/connector-plugins", null)
                  .bodyOrThrow()
                  .findValuesAsText("class"))
          .contains("io.debezium.connector.spanner.SpannerConnector");

      pipelines.followABucket(cluster);
      pipelines.awaitView(pipelines.consistent().carryARow(cluster).get(1));

      assertThat(cluster.worker(0).log()).doesNotContain("records are not as expected");
    }
  }
}
