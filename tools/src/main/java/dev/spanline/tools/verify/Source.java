package dev.spanline.tools.verify;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The database that a source connector reads. */
interface Source extends AutoCloseable {
  /** Every table that the connector publishes, under the names that {@code --tables} matches. */
  Map<String, Supplier<ComparedTable>> tables();

  /** The names of the columns of all tables, published or not. */
  Map<String, List<String>> everything();

  /** Says what it has to offer, for a user whose settings leave nothing to compare. */
  String describe();

  /**
   * Reads a table's rows as they are at one moment, which it returns, and spells them as API text.
   */
  Instant scan(ComparedTable table, Consumer<List<@Nullable Object>> rows);

  @Override
  void close();
}
