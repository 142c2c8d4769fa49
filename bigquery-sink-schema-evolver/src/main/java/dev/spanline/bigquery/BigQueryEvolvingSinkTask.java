package dev.spanline.bigquery;

import dev.spanline.bigquery.api.BigQuery;
import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.view.WatermarkTable;
import dev.spanline.bigquery.write.BigQueryPipeline;
import dev.spanline.common.TaskMetrics;
import dev.spanline.common.Threads;
import dev.spanline.common.sink.AbstractSinkTask;
import dev.spanline.common.sink.DeadLetters;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.function.LongSupplier;

/** Connects a {@link BigQueryPipeline} to BigQuery. */
public final class BigQueryEvolvingSinkTask extends AbstractSinkTask {
  private static final Duration REST_TIMEOUT = Duration.ofSeconds(60);
  private static final int THREADS = 16;

  private final LongSupplier nanoClock;

  public BigQueryEvolvingSinkTask() {
    this(System::nanoTime);
  }

  BigQueryEvolvingSinkTask(LongSupplier nanoClock) {
    super("bigquery-sink");
    this.nanoClock = nanoClock;
  }

  @Override
  protected Pipeline newPipeline(
      Map<String, String> settings, TaskMetrics metrics, DeadLetters deadLetters) {
    BigQuerySinkConfig config = new BigQuerySinkConfig(settings);
    BigQuery bigQuery = BigQuery.open(config, REST_TIMEOUT);
    atStop(bigQuery::close);
    WatermarkTable watermarks = new WatermarkTable(bigQuery, config);
    atStop(watermarks::close);
    keepWatermarks(settings, metrics, watermarks);
    // A lane has one blocking call at a time, so the number of tables bounds the queue.
    ExecutorService pool =
        Threads.pool(THREADS, Duration.ofSeconds(10), threads("bigquery", settings));
    atStop(pool::shutdownNow);
    return new BigQueryPipeline(context, config, bigQuery, pool, metrics, deadLetters, nanoClock);
  }
}
