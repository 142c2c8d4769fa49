package dev.spanline.source.stream;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.spanline.source.config.NameFilter;
import dev.spanline.source.lineage.Nanos;
import dev.spanline.source.publish.TableShape;
import dev.spanline.source.spanner.Catalog;
import dev.spanline.source.stream.TableHistory.Question;
import dev.spanline.source.task.Reading;
import dev.spanline.source.task.Threads;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Finds the shape of a record's table without blocking. For the task's thread only. */
final class ShapeFinder {
  private static final int MAX_TABLES = 10_000;

  private record Found(Question question, Catalog.Table table, long sameUntil) {}

  private static final class Known {
    private final boolean published;
    private final TableHistory history;
    private @Nullable Future<Found> lookup;

    /** The latest look at the present; only the one lookup that runs touches it. */
    private Catalog.@Nullable Table present;

    Known(boolean published, TableHistory history) {
      this.published = published;
      this.history = history;
    }
  }

  private final Reading reading;
  private final Executor lookups;
  private final NameFilter filter;
  private final Cache<String, Known> tables =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MAX_TABLES).build();

  ShapeFinder(Reading reading, Executor lookups) {
    this.reading = reading;
    this.lookups = lookups;
    this.filter = reading.config().tables();
  }

  boolean isPublished(String table) {
    return known(table).published;
  }

  /** Null while the information schema is being asked; the task is woken when it has answered. */
  @Nullable TableShape find(Question question) {
    Known known = known(question.layout().table());
    if (known.lookup != null && known.lookup.isDone()) {
      Found found = Threads.outcome(known.lookup);
      known.lookup = null;
      TableShape learned = known.history.learn(found.question, found.table, found.sameUntil);
      reading.wake().run();
      if (found.question.equals(question)) {
        return learned;
      }
    }
    TableShape shape = known.history.answer(question);
    if (shape == null && known.lookup == null) {
      known.lookup = reading.inBackground(lookups, () -> lookUp(question, known));
    }
    return shape;
  }

  /** Takes in a table that a read found to differ from its shape. */
  TableShape correct(Question question, Catalog.Table table) {
    return known(table.name()).history.learn(question, table, table.readAt());
  }

  private Found lookUp(Question question, Known known) {
    String name = question.layout().table();
    Catalog catalog = reading.catalog();
    Catalog.Table table =
        reading
            .versions()
            .atOrOldest(
                question.time(),
                at -> {
                  reading.topics().check(name, at);
                  return catalog.table(name, at);
                });
    long age = System.currentTimeMillis() * Nanos.PER_MILLI - question.time();
    if (age > TableHistory.FRESH_NANOS && table.readAt() == question.time()) {
      // One look at the present spares a backlog all further ones, unless the table has changed.
      Catalog.Table present = known.present;
      if (present == null || present.readAt() < question.time()) {
        present = catalog.table(name, catalog.now());
        known.present = present;
      }
      if (present.columns().equals(table.columns())) {
        return new Found(question, table, present.readAt());
      }
    }
    return new Found(question, table, table.readAt());
  }

  private Known known(String table) {
    Known known = tables.getIfPresent(table);
    if (known == null) {
      Runnable onChange = reading.metrics().schemaChanges::increment;
      known = new Known(filter.accepts(table), new TableHistory(reading.shapes(), onChange));
      tables.put(table, known);
    }
    return known;
  }
}
