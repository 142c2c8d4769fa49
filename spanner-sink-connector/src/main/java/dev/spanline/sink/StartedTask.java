package dev.spanline.sink;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.spanline.common.TaskMetrics;
import dev.spanline.common.config.FilterCheck;
import dev.spanline.common.config.TaskConfigs;
import dev.spanline.common.sink.DeadLetters;
import dev.spanline.sink.catalog.CatalogCache;
import dev.spanline.sink.event.ChangeDecoder;
import dev.spanline.sink.flow.SinkMetrics;
import dev.spanline.sink.flow.SpannerPipeline;
import dev.spanline.sink.store.SpannerTarget;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** Builds a task's parts, and releases them. */
final class StartedTask implements AutoCloseable {
  private static final Duration GRACE = Duration.ofSeconds(2);
  private static final InstantSource CLOCK = InstantSource.system();

  private final Deque<Runnable> releases = new ArrayDeque<>();
  private final DeadLetters deadLetters;
  private final ChangeDecoder decoder;
  private final SpannerPipeline pipeline;

  StartedTask(SinkTaskContext context, Map<String, String> settings) {
    try {
      SpannerSinkConfig.validate(settings).throwIfFailed();
      SpannerSinkConfig config = new SpannerSinkConfig(settings);
      String connector = TaskConfigs.connectorName(settings);
      int number = TaskConfigs.taskNumber(settings);
      TaskMetrics jmx = new TaskMetrics("spanner-sink", connector, number);
      releases.push(jmx::close);
      deadLetters = new DeadLetters(context, settings, jmx);
      SinkMetrics metrics = new SinkMetrics(jmx, CLOCK);
      SpannerTarget target = connect(config, metrics);
      CatalogCache catalog =
          new CatalogCache(target, config.schemaRefresh(), CLOCK, metrics::countSchemaChange);
      decoder = new ChangeDecoder(config, catalog);
      pipeline =
          new SpannerPipeline(
              context,
              new SpannerPipeline.Parts(
                  decoder::decode,
                  catalog,
                  target,
                  config.spanner().address(),
                  writer("spanline-writer-" + connector + "-" + number),
                  deadLetters::report,
                  config.limits(),
                  metrics,
                  CLOCK));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  DeadLetters deadLetters() {
    return deadLetters;
  }

  SpannerPipeline pipeline() {
    return pipeline;
  }

  void warnOfUnmatchedEntries() {
    decoder.reviewMapping(
        CLOCK.instant(),
        (key, entry, known) ->
            FilterCheck.warn(key + ", for the events that this task has read", entry, known));
  }

  @Override
  public void close() {
    while (!releases.isEmpty()) {
      releases.pop().run();
    }
  }

  private SpannerTarget connect(SpannerSinkConfig config, SinkMetrics metrics) {
    SpannerTarget target =
        new SpannerTarget(
            config.spanner(), config.shadows(), config.writeOptions(), metrics::countTransaction);
    releases.push(target::close);
    return target;
  }

  private ExecutorService writer(String name) {
    ExecutorService writer =
        Executors.newSingleThreadExecutor(
            new ThreadFactoryBuilder()
                .setNameFormat(name.replace("%", "%%"))
                .setDaemon(true)
                .build());
    // A batch that is cut off keeps its locks until Spanner times it out, so let it end if it can.
    releases.push(
        () -> {
          writer.shutdown();
          if (!Uninterruptibles.awaitTerminationUninterruptibly(writer, GRACE)) {
            writer.shutdownNow();
          }
        });
    return writer;
  }
}
