package dev.spanline.sink.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.cloud.spanner.DatabaseClient;
import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.Options.RpcPriority;
import com.google.cloud.spanner.Spanner;
import com.google.cloud.spanner.SpannerExceptionFactory;
import dev.spanline.sink.catalog.InformationSchema;
import io.grpc.Context;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/** One database, and time limits on the calls to it: the client's own are an hour. */
final class Database {
  /** Schemas are read inside {@code put}, which must return well within the consumer's interval. */
  private static final Duration SCHEMA_READ_LIMIT = Duration.ofSeconds(45);

  private static final Duration CALL_LIMIT = Duration.ofMinutes(4);

  private final Supplier<Spanner> spanner;
  private final DatabaseId id;
  private final RpcPriority priority;
  private final ScheduledExecutorService timer;

  Database(
      Supplier<Spanner> spanner,
      DatabaseId id,
      RpcPriority priority,
      ScheduledExecutorService timer) {
    this.spanner = spanner;
    this.id = id;
    this.priority = priority;
    this.timer = timer;
  }

  DatabaseClient client() {
    return spanner.get().getDatabaseClient(id);
  }

  InformationSchema schema() {
    DatabaseClient client = client();
    return within(SCHEMA_READ_LIMIT, () -> InformationSchema.read(client, priority));
  }

  InformationSchema tables(Collection<String> names) {
    DatabaseClient client = client();
    return within(SCHEMA_READ_LIMIT, () -> InformationSchema.readTables(client, priority, names));
  }

  Set<String> qualifiedTables() {
    DatabaseClient client = client();
    return within(SCHEMA_READ_LIMIT, () -> InformationSchema.readQualifiedNames(client, priority));
  }

  void call(Runnable call) {
    within(
        CALL_LIMIT,
        () -> {
          call.run();
          return call;
        });
  }

  void updateSchema(List<String> statements) {
    try {
      spanner
          .get()
          .getDatabaseAdminClient()
          .updateDatabaseDdl(id.getInstanceId().getInstance(), id.getDatabase(), statements, null)
          .get();
    } catch (ExecutionException e) {
      throw SpannerExceptionFactory.asSpannerException(e.getCause());
    } catch (InterruptedException e) {
      throw SpannerExceptionFactory.propagateInterrupt(e);
    }
  }

  private <T> T within(Duration limit, Supplier<T> work) {
    try (Context.CancellableContext context =
        Context.current().withDeadlineAfter(limit.toMillis(), MILLISECONDS, timer)) {
      Context previous = context.attach();
      try {
        return work.get();
      } finally {
        context.detach(previous);
      }
    }
  }
}
