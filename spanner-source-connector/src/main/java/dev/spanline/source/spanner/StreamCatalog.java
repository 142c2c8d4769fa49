package dev.spanline.source.spanner;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.protobuf.Timestamp;
import com.google.protobuf.Value;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.source.time.Nanos;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What the information schema says about one change stream and its tables. Every method blocks, and
 * retries errors that pass. Safe for use by many threads.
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
  public record ColumnName(String table, String column, boolean key) {
    public String qualified() {
      return table + "." + column;
    }
  }

  private record Result(long readAt, List<List<String>> rows) {}

  private record Version(String table, long at) {}

  private static final Sql DIALECT =
      new Sql(
          "SELECT option_value FROM information_schema.database_options WHERE option_name = 'database_dialect'",
          List.of());
  private static final Set<String> SYSTEM_SCHEMAS =
      Set.of("information_schema", "spanner_sys", "pg_catalog");
  private static final String OF_STREAM_AND_TABLE =
      " WHERE change_stream_name = @p1 AND table_schema = @p2 AND table_name = @p3";
  private static final String OF_TABLE = " WHERE table_schema = @p1 AND table_name = @p2";

  private final DatabaseReader database;
  private final String stream;
  private final Dialect dialect;
  private final Cache<Version, TableVersion> tables =
      CacheBuilder.newBuilder().maximumSize(1000).build();

  public StreamCatalog(DatabaseReader database, String stream) {
    this.database = database;

    boolean postgres = run(DIALECT, DatabaseReader.STRONG).rows.contains(List.of("POSTGRESQL"));
    this.dialect = postgres ? Dialect.POSTGRESQL : Dialect.GOOGLE_SQL;
    List<String> alike = streams().keySet().stream().filter(stream::equalsIgnoreCase).toList();
    this.stream = alike.size() == 1 ? alike.get(0) : stream;
  }

  /** The stream's name as the database spells it; as it was given, if no single stream has it. */
  public String stream() {
    return stream;
  }

  public Dialect dialect() {
    return dialect;
  }

  /** Spanner's time: every commit that is visible now is at or before it. */
  public long now() {
    return run(DIALECT, DatabaseReader.STRONG).readAt;
  }

  /** False if the database no longer keeps, or never had, a version at this time. */
  public boolean isReadable(long at) {
    try {
      run(DIALECT, at);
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
    return streams(DatabaseReader.STRONG);
  }

  private Map<String, Boolean> streams(long at) {
    String sql = "SELECT change_stream_name, cs.all FROM information_schema.change_streams AS cs";
    return query(at, sql).stream().collect(toMap(row -> row.get(0), row -> isTrue(row.get(1))));
  }

  /** The options that are set on the stream. */
  public Map<String, String> streamOptions() {
    String sql =
        "SELECT option_name, option_value FROM information_schema.change_stream_options WHERE change_stream_name = @p1";
    return query(DatabaseReader.STRONG, sql, stream).stream()
        .collect(toMap(row -> row.get(0), row -> row.get(1)));
  }

  /** The tables that the stream watches now. */
  public List<String> watchedTables() {
    return watchedTables(DatabaseReader.STRONG);
  }

  public List<String> watchedTables(long at) {
    String select = "SELECT table_schema, table_name FROM information_schema.";
    List<List<String>> rows =
        streams(at).getOrDefault(stream, false)
            ? query(at, select + "tables WHERE table_type = 'BASE TABLE'")
            : query(at, select + "change_stream_tables WHERE change_stream_name = @p1", stream);
    return rows.stream()
        .filter(row -> !SYSTEM_SCHEMAS.contains(row.get(0).toLowerCase(Locale.ROOT)))
        .map(row -> dialect.qualify(row.get(0), row.get(1)))
        .sorted()
        .toList();
  }

  /** The columns that these tables have now, in two queries however many tables there are. */
  public List<ColumnName> columnNames(Collection<String> ofTables) {
    String select = "SELECT table_schema, table_name, column_name FROM information_schema.";
    Set<List<String>> keys =
        new HashSet<>(
            query(
                DatabaseReader.STRONG,
                select
                    + "index_columns WHERE index_name = 'PRIMARY_KEY' AND ordinal_position IS NOT NULL"));
    Set<String> wanted = new HashSet<>(ofTables);
    return query(DatabaseReader.STRONG, select + "columns").stream()
        .map(
            row ->
                new ColumnName(
                    dialect.qualify(row.get(0), row.get(1)), row.get(2), keys.contains(row)))
        .filter(name -> wanted.contains(name.table))
        .toList();
  }

  /** Fails with FAILED_PRECONDITION if that time is no longer readable. */
  public TableVersion table(String name, long at) {
    Version version = new Version(name, at);
    TableVersion table = tables.getIfPresent(version);
    if (table == null) {
      table = new TableVersion(name, at, columns(dialect.schemaOf(name), bare(name), at));
      tables.put(version, table);
    }
    return table;
  }

  private List<CapturedColumn> columns(String schema, String table, long at) {
    String keySql =
        "SELECT column_name, ordinal_position FROM information_schema.index_columns"
            + OF_TABLE
            + " AND index_name = 'PRIMARY_KEY'";
    Map<String, Integer> keys =
        query(at, keySql, schema, table).stream()
            .filter(row -> !row.get(1).isEmpty())
            .collect(toMap(row -> row.get(0), row -> Integer.parseInt(row.get(1))));
    Predicate<String> watched = watchedColumns(schema, table, at);
    String columnSql =
        "SELECT column_name, ordinal_position, spanner_type, is_generated, spanner_state FROM information_schema.columns"
            + OF_TABLE;
    return query(at, columnSql, schema, table).stream()
        .filter(row -> keys.containsKey(row.get(0)) || (watched.test(row.get(0)) && isStored(row)))
        .sorted(comparingInt(row -> Integer.parseInt(row.get(1))))
        .map(
            row ->
                new CapturedColumn(
                    row.get(0), dialect.columnType(row.get(2)), keys.getOrDefault(row.get(0), 0)))
        .toList();
  }

  /** Streams do not capture generated columns, and one that is being filled cannot be read. */
  private static boolean isStored(List<String> column) {
    return !column.get(3).equals("ALWAYS") && !column.get(4).equals("WRITE_ONLY");
  }

  private Predicate<String> watchedColumns(String schema, String table, long at) {
    String allSql =
        "SELECT all_columns FROM information_schema.change_stream_tables" + OF_STREAM_AND_TABLE;
    // A stream FOR ALL has no rows here.
    if (query(at, allSql, stream, schema, table).stream().allMatch(row -> isTrue(row.get(0)))) {
      return column -> true;
    }
    String listSql =
        "SELECT column_name FROM information_schema.change_stream_columns" + OF_STREAM_AND_TABLE;
    Set<String> listed =
        query(at, listSql, stream, schema, table).stream().map(row -> row.get(0)).collect(toSet());
    return listed::contains;
  }

  private List<List<String>> query(long at, String sql, String... parameters) {
    return run(dialect.statement(sql, parameters), at).rows;
  }

  private Result run(Sql sql, long at) {
    return database.retrying(
        () -> {
          try (Rows rows = database.query(sql, at)) {
            List<List<String>> all = new ArrayList<>();
            for (List<Value> row = rows.next(); row != null; row = rows.next()) {
              all.add(row.stream().map(StreamCatalog::text).toList());
            }
            Timestamp readAt = rows.metadata().getTransaction().getReadTimestamp();
            return new Result(readAt.getSeconds() * Nanos.PER_SECOND + readAt.getNanos(), all);
          }
        });
  }

  private static String bare(String qualified) {
    return qualified.substring(qualified.indexOf('.') + 1);
  }

  /** Flags as the PostgreSQL dialect spells them, and NULL as the empty string. */
  private static String text(Value value) {
    if (value.hasBoolValue()) {
      return value.getBoolValue() ? "YES" : "NO";
    }
    return value.getStringValue();
  }

  private static boolean isTrue(String flag) {
    return flag.equals("YES");
  }
}
