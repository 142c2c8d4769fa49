package dev.spanline.source;

import dev.spanline.source.complete.CompletionReads;
import dev.spanline.source.complete.RowFetcher;
import dev.spanline.source.config.NameFilter;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.config.SourceMetrics;
import dev.spanline.source.lineage.EpochSettings;
import dev.spanline.source.lineage.EpochTracker;
import dev.spanline.source.lineage.EpochTracker.Assignment;
import dev.spanline.source.publish.ChangeRecords;
import dev.spanline.source.publish.Shapes;
import dev.spanline.source.shape.SchemaLookup;
import dev.spanline.source.shape.ShapeFinder;
import dev.spanline.source.shape.TopicGuard;
import dev.spanline.source.snapshot.RangeScan;
import dev.spanline.source.snapshot.SnapshotReaders;
import dev.spanline.source.spanner.DatabaseReader;
import dev.spanline.source.spanner.StaleReads;
import dev.spanline.source.spanner.StreamCatalog;
import dev.spanline.source.spanner.StreamClient;
import dev.spanline.source.spanner.StreamSql;
import dev.spanline.source.stream.StreamReaders;
import dev.spanline.source.task.BackgroundPool;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/** Checks the change stream and builds a task's {@link Publisher}, which blocks on Spanner. */
final class PublisherFactory {
  private final SourceConfig config;
  private final int task;
  private final int tasks;
  private final SourceMetrics metrics;
  private final DatabaseReader database;
  private final StallWatch stalls;
  private final BackgroundPool background;
  private final Runnable wake;

  PublisherFactory(
      SourceConfig config,
      int task,
      int tasks,
      SourceMetrics metrics,
      DatabaseReader database,
      StallWatch stalls,
      BackgroundPool background,
      Runnable wake) {
    this.config = config;
    this.task = task;
    this.tasks = tasks;
    this.metrics = metrics;
    this.database = database;
    this.stalls = stalls;
    this.background = background;
    this.wake = wake;
  }

  Publisher connect(OffsetStorageReader offsets) {
    StreamCatalog catalog = new StreamCatalog(database, config.changeStream());
    StreamChecks.streamProblem(catalog)
        .ifPresent(
            problem -> {
              throw new ConnectException(problem);
            });
    List<String> watched = catalog.watchedTables();
    TopicGuard topics = new TopicGuard(config, catalog);
    topics.check(watched);
    if (task == 0) {
      FilterChecks filters = new FilterChecks(config, null);
      filters.run(catalog, watched);
      filters.checkEntries(
          SourceConfig.REQUEST_TABLES, watched.stream().filter(config.tables()::accepts).toList());
    }
    return assemble(catalog, topics, offsets);
  }

  /** What blocks (the lookups, fetchers and scans) is given only objects that are thread-safe. */
  private Publisher assemble(
      StreamCatalog catalog, TopicGuard topics, OffsetStorageReader offsets) {
    Assignment assignment = assignment(catalog);
    StaleReads staleReads = new StaleReads(catalog);
    Shapes shapes = new Shapes(config);
    ChangeRecords records = new ChangeRecords(config, catalog.stream(), task);
    SchemaLookup schema =
        new SchemaLookup(catalog, staleReads, topics, !config.spanner().databaseRole().isEmpty());
    RowFetcher fetcher = new RowFetcher(database, catalog, staleReads, metrics);
    StreamSql sql = catalog.streamSql(config.heartbeatInterval());
    ShapeFinder finder =
        new ShapeFinder(config.tables(), schema, shapes, metrics.schemaChanges::increment, wake);
    CompletionReads completions =
        config.completesRows()
            ? new CompletionReads(fetcher, config.bufferBytes(), metrics, wake)
            : null;
    StreamReaders stream =
        new StreamReaders(
            config,
            new StreamClient(config.spanner(), sql, metrics.retries::increment),
            finder,
            completions,
            records,
            metrics,
            wake);
    SnapshotReaders snapshot =
        new SnapshotReaders(
            config.snapshotParallelism(),
            range -> new RangeScan(range, config, database, catalog, staleReads, shapes, wake),
            records,
            metrics,
            wake);
    return new Publisher(
        new OffsetWatcher(offsets, assignment, config.progressInterval(), background),
        new EpochTracker(assignment),
        stream,
        snapshot,
        new ProgressReporter(config, task, records, metrics),
        stalls,
        wake);
  }

  private Assignment assignment(StreamCatalog catalog) {
    long now = catalog.now();
    boolean requested = !config.requestedTables().isEmpty();
    List<String> tables =
        task == 0 && (requested || config.snapshotsInitially())
            ? catalog.watchedTables().stream().filter(config.tables()::accepts).toList()
            : List.of();
    NameFilter request = NameFilter.of(config.requestedTables(), List.of());
    String stream = config.spanner().database().getName() + "/changeStreams/" + catalog.stream();
    return new Assignment(
        task,
        new EpochSettings(stream, tasks, config.snapshotRequest()),
        now,
        config.start(),
        config.end(),
        config.snapshotsInitially() ? tables : List.of(),
        requested ? tables.stream().filter(request::accepts).toList() : List.of(),
        !config.spanner().emulatorHost().isEmpty());
  }
}
