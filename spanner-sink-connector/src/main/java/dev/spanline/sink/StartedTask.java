package dev.spanline.sink;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.spanline.common.TaskMetrics;
import dev.spanline.common.config.TaskConfigs;
import dev.spanline.common.sink.DeadLetters;
import dev.spanline.sink.catalog.CatalogCache;
import dev.spanline.sink.event.ChangeDecoder;
import dev.spanline.sink.flow.Pipeline;
import dev.spanline.sink.flow.SinkMetrics;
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

  private final Deque<Runnable> releases = new ArrayDeque<>();
  private final DeadLetters deadLetters;
  private final Pipeline pipeline;

  StartedTask(SinkTaskContext context, Map<String, String> settings) {
    try {
      SinkConfig.validate(settings).throwIfFailed();
      TaskMetrics jmx =
          new TaskMetrics(
              "spanner-sink",
              TaskConfigs.connectorName(settings),
              TaskConfigs.taskNumber(settings));
      releases.push(jmx::close);
      deadLetters = new DeadLetters(context, settings, jmx);
      pipeline = new Pipeline(context, parts(settings, jmx));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  DeadLetters deadLetters() {
    return deadLetters;
  }

  Pipeline pipeline() {
    return pipeline;
  }

  @Override
  public void close() {
    while (!releases.isEmpty()) {
      releases.pop().run();
    }
  }

  private Pipeline.Parts parts(Map<String, String> settings, TaskMetrics jmx) {
    SinkConfig config = new SinkConfig(settings);
    String connector = TaskConfigs.connectorName(settings);
    int number = TaskConfigs.taskNumber(settings);
    SinkMetrics metrics = new SinkMetrics(jmx);
    SpannerTarget target =
        new SpannerTarget(
            config.spanner(), config.shadows(), config.writeOptions(), metrics::countTransaction);
    releases.push(target::close);
    InstantSource clock = InstantSource.system();
    CatalogCache catalog =
        new CatalogCache(target, config.schemaRefresh(), clock, metrics::countSchemaChange);
    return new Pipeline.Parts(
        new ChangeDecoder(config, catalog)::decode,
        catalog,
        target,
        writer("spanline-writer-" + connector + "-" + number),
        deadLetters::report,
        config.limits(),
        metrics,
        clock);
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
