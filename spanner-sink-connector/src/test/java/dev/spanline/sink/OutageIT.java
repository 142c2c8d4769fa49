package dev.spanline.sink;

import static dev.spanline.sink.Datastream.upsert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.spanner.v1.CommitRequest;
import com.google.spanner.v1.CreateSessionRequest;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A Spanner that refuses or ignores requests, played by a proxy in front of the emulator. */
class OutageIT {
  private static final String TABLE = "CREATE TABLE t (id INT64, v STRING(20)) PRIMARY KEY (id)";

  @ParameterizedTest
  @CsvSource({
    "false, false, 100, FAILED_PRECONDITION",
    "false, false, 1, NOT_FOUND",
    "true, false, 1, INVALID_ARGUMENT",
    "true, true, 100, FAILED_PRECONDITION"
  })
  void aDatabaseThatRefusesEveryWriteStopsTheTaskAndBlamesNoRecord(
      boolean separate, boolean inShadows, int events, Status.Code code) throws IOException {
    try (Databases databases = Databases.googleSql(separate, TABLE);
        SpannerProxy proxy = proxyFor(databases);
        RunningTask task = through(proxy, databases)) {
      String broken = (inShadows ? databases.shadows() : databases.target()).name();
      proxy.refuse(
          request ->
              request instanceof CommitRequest commit
                      && commit.getSession().contains("/" + broken + "/")
                  ? refusal(code, commit)
                  : Status.OK);

      assertThatThrownBy(() -> task.apply(writes(events)))
          .hasMessageContainingAll("Out of order", broken, proxy.address())
          .hasMessageNotContaining("secret");
      assertThat(task.deadLetters()).isEmpty();
      assertThat(task.committable()).isZero();
      assertThat(proxy.requests(CommitRequest.class)).hasSizeLessThan(10);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUnknownErrorIsARowsOwnIfOtherWritesSucceed(boolean separate) throws IOException {
    try (Databases databases = Databases.googleSql(separate, TABLE);
        SpannerProxy proxy = proxyFor(databases);
        RunningTask task = through(proxy, databases)) {
      proxy.refuse(
          request ->
              request instanceof CommitRequest commit && commit.toString().contains("secret2")
                  ? refusal(Status.Code.FAILED_PRECONDITION, commit)
                  : Status.OK);
      task.apply(writes(4));

      assertThat(databases.rows("SELECT id FROM t ORDER BY id")).containsExactly("0", "1", "3");
      assertThat(task.deadLetters())
          .singleElement()
          .asString()
          .contains("offset 2")
          .doesNotContain("secret");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSessionThatCouldNotBeMadeIsAskedForAgain(boolean inShadows) throws IOException {
    try (Databases databases = Databases.googleSql(true, TABLE);
        SpannerProxy proxy = proxyFor(databases);
        RunningTask task = through(proxy, databases)) {
      String broken = (inShadows ? databases.shadows() : databases.target()).name();
      AtomicBoolean due = new AtomicBoolean(true);
      proxy.refuse(
          request ->
              request instanceof CreateSessionRequest create
                      && create.getDatabase().endsWith("/" + broken)
                      && due.getAndSet(false)
                  ? Status.INTERNAL
                  : Status.OK);

      task.apply(writes(1));

      assertThat(due).isFalse();
      assertThat(databases.rows("SELECT id FROM t")).containsExactly("0");
    }
  }

  @Test
  void anUnknownErrorThatPassesBlamesNoRecord() throws IOException {
    try (Databases databases = Databases.googleSql(false, TABLE);
        SpannerProxy proxy = proxyFor(databases);
        RunningTask task = through(proxy, databases)) {
      AtomicBoolean due = new AtomicBoolean(true);
      proxy.refuse(
          request ->
              request instanceof CommitRequest commit && due.getAndSet(false)
                  ? refusal(Status.Code.FAILED_PRECONDITION, commit)
                  : Status.OK);
      task.apply(writes(1));

      assertThat(databases.rows("SELECT id FROM t")).containsExactly("0");
    }
  }

  @ParameterizedTest
  @CsvSource({"false, a read of its schema", "true, a read or a commit"})
  void aCallThatIsNeverAnsweredShowsInTheLogAndInTheLag(boolean running, String call)
      throws IOException {
    try (Databases databases = Databases.googleSql(false, TABLE);
        SpannerProxy proxy = proxyFor(databases);
        CapturedLog log = new CapturedLog();
        RunningTask task = through(proxy, databases)) {
      if (running) {
        task.apply(writes(1));
      }
      proxy.freeze();
      CompletableFuture<Void> applied =
          CompletableFuture.runAsync(() -> task.apply(writes(1)), work -> new Thread(work).start());
      for (int tenths = 0; tenths < 300 && !log.text().contains(proxy.address()); tenths++) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
      }
      String said = log.text();
      long lag = task.metric("lag-ms");
      proxy.thaw();
      applied.join();

      assertThat(said).contains(proxy.address(), databases.target().name(), call);
      assertThat(lag).isGreaterThan(9000);
      assertThat(task.metric("lag-ms")).as("after an event of years ago").isZero();
    }
  }

  private static Status refusal(Status.Code code, CommitRequest commit) {
    String quoted = commit.toString().contains("secret") ? " at [secret]" : "";
    return code.toStatus().withDescription("Out of order" + quoted);
  }

  private static String[] writes(int count) {
    return IntStream.range(0, count)
        .mapToObj(id -> upsert("t", 1, "'id':%d,'v':'secret%d'".formatted(id, id)))
        .toArray(String[]::new);
  }

  private static SpannerProxy proxyFor(Databases databases) throws IOException {
    return new SpannerProxy(databases.target().settings().get("spanner.emulator.host"));
  }

  private static RunningTask through(SpannerProxy proxy, Databases databases) {
    return databases.start("spanner.emulator.host", proxy.address(), "wait.timeout.ms", "500");
  }
}
