package dev.spanline.it.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.WorkerOptions;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Waiting events that are far larger than what is written of them, in a small heap. */
@Tag("long")
class SinkMemoryIT {
  private static final int CHILDREN = 9_000;
  private static final int PER_SEND = 500;

  @Test
  void childrenWithALargeDroppedColumnWaitWithinTheBudgetUnderJsonConverter() {
    WorkerOptions small =
        WorkerOptions.ONE_WORKER.withJvmOptions(
            List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"));
    TestDatabase target =
        TestEnvironment.get()
            .spanner()
            .createDatabase(
                "CREATE TABLE p (id INT64) PRIMARY KEY (id)",
                "CREATE TABLE c (id INT64, n INT64) PRIMARY KEY (id, n), INTERLEAVE IN PARENT p");
    try (ConnectCluster cluster = TestEnvironment.get().startConnect(small);
        Sink sink = new Sink(target, Sink.newTopic(1))) {
      String large = "x".repeat(40_000);
      for (int from = 0; from < CHILDREN; from += PER_SEND) {
        sink.send(
            IntStream.range(from, from + PER_SEND)
                .mapToObj(n -> insert("c", 2 + n, "'id':1,'n':%d,'doc':'%s'".formatted(n, large)))
                .toList());
      }
      sink.send(List.of(insert("p", 1, "'id':1")));
      sink.with("value.converter", "org.apache.kafka.connect.json.JsonConverter")
          .with("value.converter.schemas.enable", "false")
          .with("mapping.drop.columns", "c.doc")
          .startIn(cluster)
          .awaitDrained();

      assertThat(target.query("SELECT n FROM c")).hasSize(CHILDREN);
    }
  }

  private static String insert(String table, int position, String row) {
    return ("{'uuid':'%s%d','read_method':'mysql-cdc-binlog','source_timestamp':1700000000000,"
            + "'source_metadata':{'table':'%s','database':'db','change_type':'INSERT',"
            + "'log_file':'bin.000001','log_position':%d},'payload':{%s}}")
        .formatted(table, position, table, position, row)
        .replace('\'', '"');
  }
}
