package dev.spanline.sandbox.bench.scenario;

import static dev.spanline.sandbox.bench.side.Format.AVRO;
import static dev.spanline.sandbox.bench.side.Format.JSON;
import static dev.spanline.sandbox.workload.Shape.USUAL;
import static java.time.Duration.ZERO;

import dev.spanline.sandbox.bench.rig.Rig;
import dev.spanline.sandbox.bench.scenario.Growth.Size;
import dev.spanline.sandbox.bench.side.Refusals;
import dev.spanline.sandbox.workload.Shape;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A benchmark that can be run by its name. */
public record Scenario(String name, Rig.Setup setup, Benchmark benchmark) {
  /** The one scenario that is run only when it is named, for the time that it takes. */
  public static final String LONG = "growth-backlog";

  /** What Kafka's own script gives a worker. */
  private static final int USUAL_HEAP = 2_048;

  private static final Duration USUAL_FLUSH = Duration.ofSeconds(1);
  private static final String WHOLE_ROWS = "NEW_ROW";
  private static final Shape WIDE = USUAL.withColumns(200);
  private static final Shape ONE_ROW = USUAL.withRowsPerTransaction(1);
  private static final Shape UPDATED = USUAL.withVersions(10);
  private static final Duration DISTANCE = Duration.ofMillis(10);
  private static final String DELAYED = ", 10 ms added";

  private static final Duration FAR = Duration.ofMillis(50);

  /** Each connector beside what its users run today. The chart shows these. */
  public static final List<Scenario> HEADLINES =
      List.of(
          comparison(
              "source-one-row",
              new SourceThroughput(
                  "Source, one-row transactions", ONE_ROW, JSON, WHOLE_ROWS, 60_000)),
          comparison(
              "spanner-sink", new SpannerSinkThroughput("", USUAL, false, ZERO, 24_000, 2_500)),
          comparison("bigquery", new BigQueryThroughput("BigQuery sink", USUAL, ZERO, 200_000)));

  private static final List<Scenario> OTHERS =
      List.of(
          comparison("source", new SourceThroughput("Source", USUAL, JSON, WHOLE_ROWS, 180_000)),
          comparison("source-latency", new SourceLatency("")),
          comparison(
              "source-updates", new SourceUpdates("each key once", ONE_ROW, DISTANCE, 40_000)),
          comparison(
              "source-updates-hot",
              new SourceUpdates(
                  "each key ten times", UPDATED.withRowsPerTransaction(100), DISTANCE, 40_000)),
          comparison("source-tables", new SourceTables(200, FAR)),
          comparison("source-snapshot", new SourceSnapshot(8, FAR, 1_000)),
          comparison("source-emulator", new SourceOnEmulator(60_000)),
          comparison("spanner-sink-tables", new SpannerSinkTables(50, DISTANCE, 16_000)),
          comparison(
              "spanner-sink-separate",
              new SpannerSinkThroughput("", USUAL, true, ZERO, 20_000, 150)),
          comparison(
              "transactions",
              new SpannerSinkTransactions("of one row", ONE_ROW, false, DISTANCE, 12_000)),
          comparison(
              "transactions-separate",
              new SpannerSinkTransactions(
                  "of 200 rows, shadows apart", USUAL, true, DISTANCE, 12_000)),
          comparison("watermark", new WatermarkDelay(400)),
          comparison("bucket", new BucketThroughput(10_000, 400_000)),
          comparison("bucket-small", new BucketThroughput(100, 200_000)),
          comparison("bigquery-writers", new BigQueryWriters(200_000)),
          comparison(
              "spanner-sink-delayed",
              new SpannerSinkThroughput(DELAYED, USUAL, false, DISTANCE, 16_000, 60)),
          comparison(
              "spanner-sink-separate-delayed",
              new SpannerSinkThroughput(DELAYED, USUAL, true, DISTANCE, 12_000, 25)),
          comparison(
              "bigquery-delayed",
              new BigQueryThroughput("BigQuery sink" + DELAYED, USUAL, DISTANCE, 100_000)),
          comparison(
              "source-avro", new SourceThroughput("Source, Avro", USUAL, AVRO, WHOLE_ROWS, 60_000)),
          comparison(
              "source-partial",
              new SourceThroughput(
                  "Source, partial updates", UPDATED, JSON, "OLD_AND_NEW_VALUES", 72_000)),
          comparison(
              "source-wide",
              new SourceThroughput("Source, 200 columns", WIDE, JSON, WHOLE_ROWS, 12_000)),
          comparison(
              "spanner-sink-wide",
              new SpannerSinkThroughput(", 200 columns", WIDE, false, ZERO, 2_000, 400)),
          comparison(
              "bigquery-wide",
              new BigQueryThroughput("BigQuery sink, 200 columns", WIDE, ZERO, 15_000)),
          new Scenario(
              "source-latency-flush",
              new Rig.Setup(USUAL_HEAP, Duration.ofSeconds(5)),
              new SourceLatency(", offsets flushed every 5 s")),
          growth(
              "growth-partitions", new Growth("partitions", 100, n -> new Size(USUAL, n, 100 * n))),
          growth(
              "growth-values",
              new Growth(
                  "kB in a value", 1_000, n -> new Size(ONE_ROW.withBlob(1_000 * n), 1, 40))),
          growth("growth-files", new BucketAge(10_000)),
          growth("growth-limits", (rig, report) -> new Refusals(rig, report).run()),
          growth(
              "growth-tables",
              new Growth("tables", 50, n -> new Size(USUAL.withTables(n), 1, 200 * n))),
          growth(
              LONG, new Growth("changes", 500_000, n -> new Size(USUAL.withVersions(50), 1, n))));

  /** The headlines come first, for a run that is cut short. */
  public static final List<Scenario> ALL =
      Stream.concat(HEADLINES.stream(), OTHERS.stream()).toList();

  private static Scenario comparison(String name, Benchmark benchmark) {
    return new Scenario(name, new Rig.Setup(USUAL_HEAP, USUAL_FLUSH), benchmark);
  }

  private static Scenario growth(String name, Benchmark benchmark) {
    return new Scenario(name, new Rig.Setup(512, USUAL_FLUSH), benchmark);
  }
}
