package dev.spanline.source.spanner;

import static com.google.cloud.spanner.Value.string;
import static dev.spanline.source.spanner.DatabaseReader.STRONG;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.cloud.Timestamp;
import com.google.cloud.spanner.Dialect;
import com.google.cloud.spanner.Value;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SchemaReader;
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
import java.util.function.Predicate;

/**
 * What the information schema says about one change stream and its tables. Every method blocks, and
 * retries transient errors. Safe for use by many threads.
 */
public final class StreamCatalog {
  /**
   * A table as it was at one time.
   *
   * @param columns those that the stream captures, in table order; none if the table did not exist
   *     or the database role cannot see it
   */
  public record TableVersion(String name, long readAt, List<CapturedColumn> columns) {}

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
  private static final String OF_STREAM_AND_TABLE =
      OF_STREAM + " AND table_schema = @p2 AND table_name = @p3";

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
    List<String> alike = streams().keySet().stream().filter(stream::equalsIgnoreCase).toList();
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
          Timestamp now = schema.readTimestamp();
          return now.getSeconds() * Nanos.PER_SECOND + now.getNanos();
        });
  }

  /** False if the database no longer keeps, or never had, a version at this time. */
  public boolean isReadable(long at) {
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

  /** Every change stream of the database, and whether it watches all tables. */
  public Map<String, Boolean> streams() {
    return read(STRONG, StreamCatalog::readStreams);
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

  /** Fails with FAILED_PRECONDITION if that time is no longer readable. */
  public TableVersion table(String name, long at) {
    TableAt key = new TableAt(name, at);
    TableVersion table = tables.getIfPresent(key);
    if (table == null) {
      table = new TableVersion(name, at, read(at, schema -> readCapturedColumns(schema, name)));
      tables.put(key, table);
    }
    return table;
  }

  private <T> T read(long at, Function<SchemaReader, T> queries) {
    return database.retrying(() -> queries.apply(database.schema(dialect, at)));
  }

  private static Map<String, Boolean> readStreams(SchemaReader schema) {
    String sql = "SELECT change_stream_name, cs.all FROM information_schema.change_streams AS cs";
    return schema.query(sql).stream().collect(toMap(row -> row.text(0), row -> row.flag(1)));
  }

  private Set<String> readWatchedTables(SchemaReader schema) {
    String sql = "SELECT table_schema, table_name FROM information_schema.change_stream_tables";
    return readStreams(schema).getOrDefault(stream, false)
        ? schema.readTableNames()
        : schema.query(sql + OF_STREAM, string(stream)).stream()
            .map(row -> row.name(0, 1))
            .collect(toSet());
  }

  /** By their exact names, since PostgreSQL's can differ in case alone. */
  private static List<Table> readTables(SchemaReader schema, Set<String> names) {
    return schema.readTables(names).without(name -> !names.contains(name)).toCatalog().tables();
  }

  /** A stream captures the key, and the columns that it watches unless they are generated. */
  private List<CapturedColumn> readCapturedColumns(SchemaReader schema, String name) {
    List<CapturedColumn> captured = new ArrayList<>();
    for (Table table : readTables(schema, Set.of(name))) {
      Predicate<String> watched = readWatchedColumns(schema, table);
      for (Column column : table.columns()) {
        int keyOrdinal = table.key().indexOf(column) + 1;
        if (keyOrdinal > 0
            || (watched.test(column.name()) && !column.generated() && !column.backfilling())) {
          captured.add(new CapturedColumn(column.name(), ColumnType.of(column), keyOrdinal));
        }
      }
    }
    return List.copyOf(captured);
  }

  private Predicate<String> readWatchedColumns(SchemaReader schema, Table table) {
    Value[] which = {
      string(stream),
      string(table.schema().isEmpty() ? dialect.getDefaultSchema() : table.schema()),
      string(table.name().substring(table.name().indexOf('.') + 1))
    };
    String all = "SELECT all_columns FROM information_schema.change_stream_tables";
    // A stream FOR ALL has no rows here.
    if (schema.query(all + OF_STREAM_AND_TABLE, which).stream().allMatch(row -> row.flag(0))) {
      return column -> true;
    }
    String listed = "SELECT column_name FROM information_schema.change_stream_columns";
    return schema.query(listed + OF_STREAM_AND_TABLE, which).stream()
            .map(row -> row.text(0))
            .collect(toSet())
        ::contains;
  }
}
