package dev.spanline.source.shape;

import static java.util.Objects.requireNonNull;

import dev.spanline.source.spanner.StaleReads;
import dev.spanline.source.spanner.StreamCatalog;
import dev.spanline.source.time.Nanos;
import org.jspecify.annotations.Nullable;

/** Reads a table's columns as of a commit. Blocks; safe for use by many threads. */
public record SchemaLookup(StreamCatalog catalog, StaleReads staleReads, TopicGuard topics) {
  /**
   * What the information schema showed.
   *
   * @param table as of the commit or, if that version is gone, the oldest readable one
   * @param sameUntil a time at which the table had the same columns still
   * @param recent the table as it was last read at the present time, for the next lookup
   */
  record Answer(
      ShapeRequest request,
      StreamCatalog.TableVersion table,
      long sameUntil,
      StreamCatalog.@Nullable TableVersion recent) {}

  Answer read(ShapeRequest request, StreamCatalog.@Nullable TableVersion recent) {
    String name = request.columns().table();
    StreamCatalog.TableVersion table =
        staleReads.atOrOldest(
            request.time(),
            at -> {
              topics.check(name, at);
              return catalog.table(name, at);
            });
    long age = System.currentTimeMillis() * Nanos.PER_MILLI - request.time();
    if (age <= TableHistory.FRESH_NANOS || table.readAt() != request.time()) {
      return new Answer(request, table, table.readAt(), recent);
    }
    // In a backlog: if the table has the same columns today, the records between need no lookup.
    boolean usable = recent != null && recent.readAt() >= request.time();
    StreamCatalog.TableVersion later =
        usable ? requireNonNull(recent) : catalog.table(name, catalog.now());
    boolean same = later.columns().equals(table.columns());
    return new Answer(request, table, same ? later.readAt() : table.readAt(), later);
  }
}
