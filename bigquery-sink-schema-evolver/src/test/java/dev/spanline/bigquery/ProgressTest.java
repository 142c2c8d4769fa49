package dev.spanline.bigquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProgressTest extends OnStandIn {
  private final Log log = new Log();
  private final Topic topic = new Topic("t");

  @Test
  void aCommitWaitsForNoTableButAHandOverLetsAppendsFinish() {
    RunningTask task = bq.task().write(topic.json("{'n':0}"));
    bq.faults.latency(Duration.ofSeconds(1));
    task.put(topic.json("{'n':1}"));

    assertThat(task.committable(topic.partition)).isEqualTo(1);
    assertThat(task.handOver(topic.partition)).isEqualTo(2);
  }

  @Test
  void aHandOverPassesNoRowThatIsStillUnanswered() {
    RunningTask task = bq.task().write(topic.json("{'n':0}"));
    bq.faults.holdAppends("t");

    assertThat(task.put(topic.json("{'n':1}")).handOver(topic.partition)).isEqualTo(1);
  }

  @Test
  void knownFieldsCostOneLookAtTheTableAfterARestart() {
    List<SinkRecord> sparse =
        IntStream.range(0, 60).mapToObj(i -> topic.json("{'f" + i + "':1}")).toList();
    bq.task().write(sparse).kill();
    long calls = bq.standIn.restCalls();

    RunningTask task = bq.task().write(sparse.subList(0, 50));
    sparse.subList(50, 60).forEach(task::write);

    assertThat(bq.standIn.restCalls() - calls).isEqualTo(1);
    assertThat(task.metric("rows-written-total")).isEqualTo(60);
  }

  @Test
  void exactlyOnceHoldsAcrossTheClosingOfAnIdleLane() {
    List<SinkRecord> records =
        IntStream.range(0, 4).mapToObj(n -> topic.json("{'n':" + n + "}")).toList();
    RunningTask task = bq.task("delivery=exactly_once").write(records.get(0));
    task.after(Duration.ofDays(1)).write(records.get(1));
    assertThat(bq.standIn.streamsCreated()).isEqualTo(1);

    task.after(Duration.ofDays(3)).write(records.get(2));
    assertThat(bq.standIn.streamsCreated()).isEqualTo(2);
    task.after(Duration.ofDays(3)).write(records);

    assertThat(bq.select("t", "n")).containsExactly("0", "1", "2", "3");
  }

  @Test
  void aLaneWithWaitingRowsIsNeverClosed() {
    RunningTask task = bq.task().write(topic.json("{'n':0}"));
    bq.faults.holdSchema("t");
    task.put(topic.json("{'n':1,'m':1}")).after(Duration.ofHours(2));
    bq.faults.releaseSchema("t");

    assertThat(task.drain().metric("rows-written-total")).isEqualTo(2);
  }

  @Test
  void datedTopicsReachNoLimit() {
    RunningTask task = bq.task("refused.losses=null_elements").write(topic.json("{'n':0}"));
    // Bad records make their tables known to the task, without the cost of creating them.
    task.write(
        IntStream.range(0, 10_001)
            .mapToObj(day -> new Topic("t" + day).json("{'a':[1,null]}"))
            .toList());
    task.write(topic.json("{'n':1}"));

    assertThat(task.deadLetters).hasSize(10_001);
    assertThat(bq.select("t", "n")).containsExactly("0", "1");
  }

  @ParameterizedTest
  @CsvSource({",", "9000000000000"})
  void lagRisesAndEndsWhateverTheRecordsTimestamp(Long timestamp) {
    RunningTask task = bq.task();
    bq.faults.holdAppends("t");
    task.put(
        new SinkRecord("t", 0, null, null, null, "x", 0, timestamp, TimestampType.CREATE_TIME));
    task.pollUntil(() -> task.metric("lag-ms") > 100);
    bq.faults.releaseAppends("t");

    assertThat(task.drain().metric("lag-ms")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"rest", "grpc"})
  void aServerThatNeverAnswersIsReportedWithItsAddress(String api) throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"))) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      RunningTask task = bq.task("bigquery.emulator." + api + "=" + address);
      task.put(new Topic("silent_" + api).json("{'n':1}")).after(Duration.ofSeconds(29));

      assertThat(log.linesWith("WARN", "silent_" + api, "no progress", address)).hasSize(1);
    }
  }

  @Test
  void anAppendThatIsNeverAnsweredIsReportedEachMinute() {
    Topic frozen = new Topic("frozen");
    RunningTask task = bq.task().write(frozen.json("{'n':0}")).after(Duration.ofMinutes(5));
    bq.faults.holdAppends("frozen");
    task.put(frozen.json("{'n':1}"))
        .after(Duration.ofSeconds(29))
        .after(Duration.ofSeconds(29))
        .after(Duration.ofSeconds(32));

    assertThat(
            log.linesWith("p.d.frozen", "answer an append, at 127.0.0.1:" + bq.standIn.grpcPort()))
        .hasSize(2);
  }

  @Test
  void anUnreachableServerIsNamed() throws IOException {
    String address;
    try (ServerSocket closed = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      address = "127.0.0.1:" + closed.getLocalPort();
    }
    RunningTask task = bq.task("bigquery.emulator.grpc=" + address, "retry.timeout.ms=0");

    assertThatThrownBy(() -> task.write(topic.json("{'n':1}")))
        .hasMessageContainingAll("UNAVAILABLE", address);
  }
}
