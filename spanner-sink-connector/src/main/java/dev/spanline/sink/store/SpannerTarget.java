package dev.spanline.sink.store;

import static java.util.stream.Collectors.toSet;

import com.google.api.gax.longrunning.OperationTimedPollAlgorithm;
import com.google.api.gax.retrying.RetrySettings;
import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.SpannerException;
import com.google.cloud.spanner.SpannerOptions;
import dev.spanline.common.Threads;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.InformationSchema;
import dev.spanline.common.spanner.SpannerClient;
import dev.spanline.common.spanner.SpannerSettings;
import dev.spanline.common.spanner.Table;
import dev.spanline.common.watermark.WatermarkStore;
import dev.spanline.sink.apply.BatchFailure;
import dev.spanline.sink.apply.BatchWriter;
import dev.spanline.sink.apply.GuardedWrites;
import dev.spanline.sink.apply.SnapshotSweep;
import dev.spanline.sink.apply.Store;
import dev.spanline.sink.apply.Submission;
import dev.spanline.sink.apply.Target;
import dev.spanline.sink.apply.TransactionTarget;
import dev.spanline.sink.catalog.SchemaSource;
import dev.spanline.sink.evolve.SchemaChange;
import dev.spanline.sink.kind.SourceKind;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** One task's connection to the target and to the shadow tables. */
public final class SpannerTarget implements Target, SchemaSource, AutoCloseable {
  /** Events wait for DDL, and by default the client polls for its end only every 20 seconds. */
  private static final RetrySettings DDL_POLLING =
      RetrySettings.newBuilder()
          .setInitialRetryDelayDuration(Duration.ofMillis(500))
          .setRetryDelayMultiplier(1.5)
          .setMaxRetryDelayDuration(Duration.ofSeconds(5))
          .setTotalTimeoutDuration(Duration.ofDays(2))
          .build();

  private static final int READS_AT_ONCE = 32;

  private final ScheduledThreadPoolExecutor timer;
  private final ExecutorService readers;
  private final SpannerClient client;
  private final Database target;
  private final Database shadows;
  private final ShadowSettings shadowSettings;
  private final ShadowTables shadowTables;
  private final TargetDdl ddl;
  private final BatchWriter writer;
  private final SnapshotSweep sweep;
  private final WriteOptions options;

  /** Contacts nothing yet. {@code onCommit} runs after each transaction, on the writing thread. */
  public SpannerTarget(
      SpannerSettings settings, ShadowSettings shadow, WriteOptions options, Runnable onCommit) {
    SpannerOptions.Builder clientOptions = settings.clientOptions();
    clientOptions
        .getDatabaseAdminStubSettingsBuilder()
        .updateDatabaseDdlOperationSettings()
        .setPollingAlgorithm(OperationTimedPollAlgorithm.create(DDL_POLLING));
    this.client = new SpannerClient(clientOptions);
    this.timer = new ScheduledThreadPoolExecutor(1, Threads.daemons("spanline-deadlines"));
    timer.setRemoveOnCancelPolicy(true);
    this.readers =
        Threads.pool(READS_AT_ONCE, Duration.ofSeconds(30), Threads.daemons("spanline-read-%d"));
    this.target = new Database(client, settings, settings.database(), timer);
    this.shadowSettings = shadow;
    this.options = options;
    DatabaseId separate = shadow.database();
    this.shadows = separate == null ? target : new Database(client, settings, separate, timer);
    this.shadowTables = new ShadowTables(shadows, shadow);
    this.ddl = new TargetDdl(target, shadows, shadow, shadowTables);
    Store data = new SpannerStore(target, options, shadowTables::of, readers, onCommit);
    SpannerStore shadowStore =
        new SpannerStore(shadows, options, shadowTables::of, readers, onCommit);
    this.writer =
        separate == null
            ? BatchWriter.withShadowsInTarget(data)
            : BatchWriter.withSeparateShadows(data, shadowStore);
    this.sweep = new SnapshotSweep(writer, shadowStore::shadowsAfter);
  }

  /** The target's schema without shadow tables, which are no destination. Safe beside a write. */
  @Override
  public InformationSchema schema() {
    InformationSchema all = target.schema().without(OwnTable.WATERMARKS::equals);
    if (shadowSettings.database() != null) {
      return all;
    }
    Set<String> shadows = all.tableNames().stream().map(shadowSettings::nameFor).collect(toSet());
    return all.without(shadows::contains);
  }

  @Override
  public Set<String> qualifiedTables() {
    return target.qualifiedTables();
  }

  /** Safe beside a write. */
  public void change(List<SchemaChange> changes) {
    client.call(
        target.id(),
        () -> {
          ddl.change(changes);
          return true;
        });
  }

  @Override
  public void write(Catalog catalog, List<Submission> batch, boolean checkDependencies) {
    call(
        () -> {
          shadowTables.prepare(catalog, batch);
          sweep.before(catalog, batch);
          writer.write(catalog, batch, checkDependencies);
        });
  }

  /** For the thread that calls {@link #write}. */
  public TransactionTarget transactions(String connector) {
    BatchTable batches =
        shadowSettings.database() == null
            ? null
            : new BatchTable(shadows, shadowSettings.create(), options, connector);
    return new SpannerTransactions(shadowTables, writer, batches, this::call);
  }

  private void call(Runnable work) {
    try {
      // Either database may have lost its session.
      client.call(
          target.id(),
          () ->
              client.call(
                  shadows.id(),
                  () -> {
                    work.run();
                    return true;
                  }));
    } catch (SpannerException e) {
      if (BatchFailure.of(e) == BatchFailure.SCHEMA_CHANGED) {
        shadowTables.forget();
      }
      throw e;
    }
  }

  /** Safe beside a write. */
  public WatermarkStore watermarks(String connector) {
    return new WatermarkTable(shadows, shadowSettings.create(), options, connector);
  }

  /** For a tool that repairs a table, in place of {@link #write}. */
  public GuardedWrites guardedWrites(Catalog catalog, Table table, SourceKind kind) {
    shadowTables.prepare(catalog, table, kind);
    return new GuardedWrites(writer, catalog);
  }

  @Override
  public void close() {
    try {
      client.close();
    } finally {
      readers.shutdownNow();
      timer.shutdownNow();
    }
  }
}
