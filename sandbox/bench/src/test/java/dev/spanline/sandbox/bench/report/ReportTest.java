package dev.spanline.sandbox.bench.report;

import static dev.spanline.sandbox.bench.report.Result.Unit.CPU_MICROS;
import static dev.spanline.sandbox.bench.report.Result.Unit.PER_SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.sandbox.bench.report.Result.Rival;
import org.junit.jupiter.api.Test;

class ReportTest {
  private final Report report = new Report();

  @Test
  void aRatioIsAboveOneWhereSpanlineDoesBetterInEitherKindOfUnit() {
    report.add("cost", CPU_MICROS, 20, Rival.reported("slow", 60).must(2.5));
    report.add("rate", PER_SECOND, 2_000, Rival.reported("slow", 200).must(15));

    assertThat(report.markdown().replaceAll(" +", " "))
        .contains("| 20.0 | slow | 60.0 | 3.00× | must 2.5×: met |")
        .contains("| 2,000 | slow | 200 | 10.0× | must 15×: missed |");
  }

  @Test
  void aMissedRatioIsGivenWithWhatTheLeastWorkWouldReach() {
    report.add(
        "cost",
        CPU_MICROS,
        20,
        Rival.reported("slow", 30).must(3),
        Rival.reported("idle", 12).aim(0.8));

    assertThat(report.markdown())
        .contains("must 3×: missed, the limit is 2.50×")
        .containsPattern("aim 0.8×: missed +\\|");
  }

  @Test
  void aSideMarkedAsTheLimitComesBeforeTheOneAimedAt() {
    report.add(
        "cost",
        CPU_MICROS,
        20,
        Rival.reported("slow", 30).must(3),
        Rival.reported("idle", 10).aim(0.8),
        Rival.reported("only sends", 15).asLimit());

    assertThat(report.markdown()).contains("must 3×: missed, the limit is 2.00×");
  }

  @Test
  void theChartDrawsRequiredRatiosToScale() {
    report.add("a < b", CPU_MICROS, 10, Rival.reported("slow", 100).must(2));
    report.add("variant", CPU_MICROS, 10, Rival.reported("slow", 100));

    assertThat(report.chart())
        .contains("a &lt; b", "width=\"47\"", "width=\"470\"")
        .doesNotContain("variant");
  }
}
