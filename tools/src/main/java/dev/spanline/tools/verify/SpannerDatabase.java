package dev.spanline.tools.verify;

import static java.util.Objects.requireNonNull;

import com.google.cloud.spanner.KeySet;
import com.google.common.util.concurrent.SimpleTimeLimiter;
import com.google.common.util.concurrent.UncheckedExecutionException;
import com.google.protobuf.Value;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerSettings;
import dev.spanline.common.spanner.Table;
import dev.spanline.source.spanner.DatabaseReader;
import dev.spanline.source.spanner.DatabaseReader.TableRead;
import dev.spanline.source.spanner.StreamCatalog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A Spanner database: its tables as the source connector sees them, and their rows. */
final class SpannerDatabase implements AutoCloseable {
  /** The connector retries for ever; a command should not. */
  private static final Duration SCHEMA_READ_LIMIT = Duration.ofSeconds(45);

  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final String address;
  private final DatabaseReader database;
  private final StreamCatalog catalog;

  /** With no change stream, tables have all of their stored columns. */
  SpannerDatabase(SpannerSettings settings, String changeStream) {
    address = settings.databaseAndAddress();
    database =
        new DatabaseReader(
            settings.failingOnUntrustedCertificate(), "spanline-verify", 0, () -> {});
    try {
      catalog = withinLimit(() -> new StreamCatalog(database, changeStream));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  List<String> watchedTables() {
    return withinLimit(catalog::watchedTables);
  }

  Map<String, List<String>> everything() {
    return withinLimit(catalog::allTables).stream()
        .collect(
            Collectors.toMap(
                Table::name, table -> table.columns().stream().map(Column::name).toList()));
  }

  /** Empty if there is no such table. */
  List<CapturedColumn> columns(String table) {
    return withinLimit(() -> catalog.table(table, catalog.now()).readable());
  }

  /** Reads the rows as they are at one moment, and returns that moment. */
  Instant scan(String table, List<String> columns, Consumer<List<@Nullable Object>> rows) {
    long now = withinLimit(catalog::now);
    database
        .read(new TableRead(table, KeySet.all(), columns, now))
        .forEachWhile(
            values -> {
              rows.accept(plain(values));
              return true;
            });
    return Instant.EPOCH.plusNanos(now);
  }

  @Override
  public void close() {
    thread.shutdownNow();
    database.close();
  }

  private <T> T withinLimit(Callable<T> read) {
    try {
      return requireNonNull(
          SimpleTimeLimiter.create(thread).callUninterruptiblyWithTimeout(read, SCHEMA_READ_LIMIT));
    } catch (TimeoutException e) {
      throw new IllegalStateException(address + " does not answer.", e);
    } catch (ExecutionException | UncheckedExecutionException e) {
      throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
    }
  }

  private static List<@Nullable Object> plain(List<Value> values) {
    List<@Nullable Object> plain = new ArrayList<>(values.size());
    values.forEach(value -> plain.add(plain(value)));
    return plain;
  }

  private static @Nullable Object plain(Value value) {
    return switch (value.getKindCase()) {
      case BOOL_VALUE -> Boolean.toString(value.getBoolValue());
      case NUMBER_VALUE -> Double.toString(value.getNumberValue());
      case STRING_VALUE -> value.getStringValue();
      case LIST_VALUE -> plain(value.getListValue().getValuesList());
      case NULL_VALUE, STRUCT_VALUE, KIND_NOT_SET -> null;
    };
  }
}
