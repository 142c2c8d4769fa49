package dev.spanline.source.spanner;

import static com.google.cloud.spanner.Value.string;
import static dev.spanline.source.spanner.DatabaseReader.STRONG;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.cloud.Timestamp;
import com.google.cloud.spanner.Dialect;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SchemaReader;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.common.spanner.SqlDialect;
import dev.spanline.common.spanner.Table;
import dev.spanline.source.time.Nanos;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * What the information schema says about one change stream and its tables. Every method blocks, and
 * retries transient errors. Safe for use by many threads.
 */
public final class StreamCatalog {

  /** A column's name, whether the stream captures the column or not. */
  public record TableColumn(String table, String column, boolean key) {
    public String qualified() {
      return table + "." + column;
    }
  }

  private record TableAt(String table, long at) {}

  /** Both dialects spell it alike. It is also the cheapest query to run for its timestamp. */
  private static final String DIALECT =
      "SELECT option_value FROM information_schema.database_options WHERE option_name = 'database_dialect'";

  private static final String OF_STREAM = " WHERE change_stream_name = @p1";

  private final DatabaseReader database;
  private final String stream;
  private final Dialect dialect;
  private final Cache<TableAt, TableVersion> tables =
      CacheBuilder.newBuilder().maximumSize(1000).build();

  public StreamCatalog(DatabaseReader database, String stream) {
    this.database = database;
    boolean postgres =
        database.retrying(() -> database.schema(Dialect.POSTGRESQL, STRONG).query(DIALECT)).stream()
            .anyMatch(row -> row.text(0).equals("POSTGRESQL"));
    this.dialect = postgres ? Dialect.POSTGRESQL : Dialect.GOOGLE_STANDARD_SQL;
    List<String> alike = streams().stream().filter(stream::equalsIgnoreCase).toList();
    this.stream = alike.size() == 1 ? alike.get(0) : stream;
  }

  /** The stream's name as the database spells it; as it was given, if no single stream has it. */
  public String stream() {
    return stream;
  }

  public StreamSql streamSql(Duration heartbeat) {
    return new StreamSql(SqlDialect.of(dialect), stream, heartbeat);
  }

  /** Spanner's time: every commit that is visible now is at or before it. */
  public long now() {
    return read(
        STRONG,
        schema -> {
          schema.query(DIALECT);
          return readAt(schema);
        });
  }

  /** False if the database no longer keeps, or never had, a version at this time. */
  boolean isReadable(long at) {
    try {
      read(at, schema -> schema.query(DIALECT));
      return true;
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() != Status.Code.FAILED_PRECONDITION) {
        throw e;
      }
      return false;
    }
  }

  /** The names of the database's change streams. */
  public Set<String> streams() {
    String sql = "SELECT change_stream_name FROM information_schema.change_streams";
    return read(STRONG, schema -> schema.query(sql)).stream()
        .map(row -> row.text(0))
        .collect(toSet());
  }

  /** The options that are set on the stream. */
  public Map<String, String> streamOptions() {
    String sql = "SELECT option_name, option_value FROM information_schema.change_stream_options";
    return read(STRONG, schema -> schema.query(sql + OF_STREAM, string(stream))).stream()
        .collect(toMap(row -> row.text(0), row -> row.text(1)));
  }

  /** The tables that the stream watches now. */
  public List<String> watchedTables() {
    return watchedTables(STRONG);
  }

  public List<String> watchedTables(long at) {
    return read(at, this::readWatchedTables).stream().sorted().toList();
  }

  /** The columns that these tables have now, in one query however many tables there are. */
  public List<TableColumn> columnNames(Collection<String> ofTables) {
    List<TableColumn> names = new ArrayList<>();
    for (Table table : read(STRONG, schema -> readTables(schema, Set.copyOf(ofTables)))) {
      for (Column column : table.columns()) {
        names.add(new TableColumn(table.name(), column.name(), table.key().contains(column)));
      }
    }
    return names;
  }

  /** Every table of the database, watched or not. */
  public List<Table> allTables() {
    return read(STRONG, schema -> schema.readTables().toCatalog().tables());
  }

  /** Fails with FAILED_PRECONDITION if that time is no longer readable. */
  public TableVersion table(String name, long at) {
    TableAt key = new TableAt(name, at);
    TableVersion table = tables.getIfPresent(key);
    if (table == null) {
      table =
          read(
                  at,
                  schema ->
                      readTables(schema, Set.of(name)).stream()
                          .findAny()
                          .map(found -> new Watches(schema, stream).versionOf(found, at)))
              .orElseGet(() -> new TableVersion(name, at, List.of(), Set.of(), false));
      tables.put(key, table);
    }
    return table;
  }

  /** The watched tables among these, or all of them if none is named, in two queries. */
  public List<TableVersion> tables(Set<String> names, long at) {
    return read(
        at,
        schema -> {
          Watches watches = new Watches(schema, stream);
          List<Table> found =
              names.isEmpty()
                  ? schema.readTables().toCatalog().tables()
                  : readTables(schema, names);
          return found.stream()
              .filter(watches::cover)
              .map(table -> watches.versionOf(table, readAt(schema)))
              .toList();
        });
  }

  /** The same as they are now. */
  public List<TableVersion> tables(Set<String> names) {
    return tables(names, STRONG);
  }

  /** False if the database role has grants on some of the table's columns, and sees only those. */
  public boolean mayReadAllColumns(String table) {
    String sql = "SELECT * FROM " + SqlDialect.of(dialect).table(table) + " LIMIT 0";
    try {
      read(STRONG, schema -> schema.query(sql));
      return true;
    } catch (StatusRuntimeException e) {
      return !SpannerErrors.isRefusedAccess(e.getStatus());
    }
  }

  private <T> T read(long at, Function<SchemaReader, T> queries) {
    return database.retrying(() -> queries.apply(database.schema(dialect, at)));
  }

  private Set<String> readWatchedTables(SchemaReader schema) {
    Watches watches = new Watches(schema, stream);
    return watches.coverAllTables() ? schema.readTableNames() : watches.namedTables();
  }

  private static long readAt(SchemaReader schema) {
    Timestamp time = schema.readTimestamp();
    return time.getSeconds() * Nanos.PER_SECOND + time.getNanos();
  }

  /** By their exact names, since PostgreSQL's can differ in case alone. */
  private static List<Table> readTables(SchemaReader schema, Set<String> names) {
    return schema.readTables(names).without(name -> !names.contains(name)).toCatalog().tables();
  }
}
