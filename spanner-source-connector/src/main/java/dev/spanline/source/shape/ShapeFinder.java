package dev.spanline.source.shape;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.spanline.source.config.NameFilter;
import dev.spanline.source.publish.Shapes;
import dev.spanline.source.publish.TableShape;
import dev.spanline.source.spanner.StreamCatalog;
import dev.spanline.source.task.BackgroundPool;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Finds the shape of a record's table without blocking. For the task's thread only. */
public final class ShapeFinder implements AutoCloseable {
  private static final int MAX_TABLES = 10_000;
  private static final int LOOKUP_THREADS = 4;

  private static final class TableState {
    private final boolean published;
    private final TableHistory history;
    private @Nullable Future<SchemaLookup.Answer> lookup;
    private StreamCatalog.@Nullable TableVersion recent;

    TableState(boolean published, TableHistory history) {
      this.published = published;
      this.history = history;
    }
  }

  private final NameFilter filter;
  private final SchemaLookup schema;
  private final Shapes shapes;
  private final Runnable onSchemaChange;
  private final Runnable wake;
  private final BackgroundPool pool;
  private final Cache<String, TableState> tables =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MAX_TABLES).build();

  public ShapeFinder(
      NameFilter filter,
      SchemaLookup schema,
      Shapes shapes,
      Runnable onSchemaChange,
      Runnable wake) {
    this.filter = filter;
    this.schema = schema;
    this.shapes = shapes;
    this.onSchemaChange = onSchemaChange;
    this.wake = wake;
    this.pool = new BackgroundPool("schema", LOOKUP_THREADS, wake);
  }

  public boolean isPublished(String table) {
    return stateOf(table).published;
  }

  /** Null while the information schema is being asked; the task is woken when it has answered. */
  public @Nullable TableShape poll(ShapeRequest request) {
    TableState state = stateOf(request.columns().table());
    if (state.lookup != null && state.lookup.isDone()) {
      SchemaLookup.Answer found = BackgroundPool.outcome(state.lookup);
      state.lookup = null;
      state.recent = found.recent();
      TableShape learned = state.history.learn(found.request(), found.table(), found.sameUntil());
      // Partitions that had their turn before this one may be waiting for the same table.
      wake.run();
      if (found.request().equals(request)) {
        return learned;
      }
    }
    TableShape shape = state.history.confirm(request);
    if (shape == null && state.lookup == null) {
      StreamCatalog.TableVersion recent = state.recent;
      state.lookup = pool.submit(() -> schema.read(request, recent));
    }
    return shape;
  }

  /** Takes in a table that a completing read found to differ from its shape. */
  public TableShape correct(ShapeRequest request, StreamCatalog.TableVersion table) {
    return stateOf(table.name()).history.learn(request, table, table.readAt());
  }

  @Override
  public void close() {
    pool.close();
  }

  private TableState stateOf(String table) {
    TableState state = tables.getIfPresent(table);
    if (state == null) {
      state = new TableState(filter.accepts(table), new TableHistory(shapes, onSchemaChange));
      tables.put(table, state);
    }
    return state;
  }
}
