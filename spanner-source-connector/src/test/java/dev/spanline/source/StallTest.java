package dev.spanline.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.sandbox.spanner.scripted.Call;
import dev.spanline.sandbox.spanner.scripted.Fault;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spanner accepts calls and answers none. */
class StallTest extends ScriptedTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lagRisesAndTheLogSaysWhyUntilSpannerAnswers(boolean fromTheStart) {
    create(TABLE, STREAM);
    TestWorker worker = worker("query.stall.timeout.ms", "1000", "progress.interval.ms", "60000");
    worker.until(() -> !db.calls(Call.Kind.PARTITION).isEmpty());
    String address = db.settings().get("spanner.emulator.host");

    try (CapturedLog log = new CapturedLog()) {
      Fault frozen = db.inject(Fault.hang().on(call -> true).always());
      if (fromTheStart) {
        worker.start();
      }
      worker.until(() -> worker.metric(0, "lag-ms") > 1500 && log.text().contains("no progress"));
      assertThat(log.text()).contains(address, "Spanner has not answered");
      db.lift(frozen);
    }

    db.write(insert(1, "x", "y"));
    worker.until(() -> worker.records().size() == 1 && worker.metric(0, "lag-ms") == 0);
  }
}
