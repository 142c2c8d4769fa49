package dev.spanline.tools.verify;

import com.google.cloud.spanner.DatabaseClient;
import com.google.cloud.spanner.DecodeMode;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.Options;
import com.google.cloud.spanner.ProtobufResultSet;
import com.google.cloud.spanner.ReadOnlyTransaction;
import com.google.cloud.spanner.ResultSet;
import com.google.cloud.spanner.Spanner;
import com.google.protobuf.Value;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.spanner.SpannerSettings;
import dev.spanline.source.spanner.DatabaseReader;
import dev.spanline.source.spanner.StreamCatalog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A Spanner database: its tables as the source connector sees them, and their rows. */
final class SpannerDatabase implements AutoCloseable {
  private static final int MAX_RETRIES = 6;

  private final SpannerSettings settings;
  private final DatabaseReader metadata;
  private final StreamCatalog catalog;
  private final Spanner spanner;
  private int retries;

  /** With no change stream, tables have all of their stored columns. */
  SpannerDatabase(SpannerSettings settings, String changeStream) {
    this.settings = settings;
    metadata = new DatabaseReader(settings, this::noteRetry);
    try {
      catalog = new StreamCatalog(metadata, changeStream);
      spanner = settings.clientOptions().build().getService();
    } catch (RuntimeException e) {
      metadata.close();
      throw e;
    }
  }

  List<String> watchedTables() {
    return catalog.watchedTables();
  }

  /** Empty if there is no such table. */
  List<CapturedColumn> columns(String table) {
    retries = 0;
    return catalog.table(table, catalog.now()).columns();
  }

  /** Reads the rows as they are at one moment, and returns that moment. */
  Instant scan(String table, List<String> columns, Consumer<List<@Nullable Object>> rows) {
    DatabaseClient client = spanner.getDatabaseClient(settings.database());
    try (ReadOnlyTransaction snapshot = client.singleUseReadOnlyTransaction();
        ResultSet result =
            snapshot.read(
                table,
                KeySet.all(),
                columns,
                Options.priority(settings.priority()),
                Options.decodeMode(DecodeMode.LAZY_PER_COL))) {
      while (result.next()) {
        List<@Nullable Object> row = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
          row.add(plain(((ProtobufResultSet) result).getProtobufValue(i)));
        }
        rows.accept(row);
      }
      return snapshot.getReadTimestamp().toSqlTimestamp().toInstant();
    }
  }

  @Override
  public void close() {
    spanner.close();
    metadata.close();
  }

  /** The connector retries for ever; a command should not. */
  private void noteRetry() {
    if (++retries > MAX_RETRIES) {
      throw new IllegalStateException(settings.database().getName() + " does not answer.");
    }
  }

  private static @Nullable Object plain(Value value) {
    return switch (value.getKindCase()) {
      case BOOL_VALUE -> Boolean.toString(value.getBoolValue());
      case NUMBER_VALUE -> Double.toString(value.getNumberValue());
      case STRING_VALUE -> value.getStringValue();
      case LIST_VALUE ->
          value.getListValue().getValuesList().stream().map(SpannerDatabase::plain).toList();
      case NULL_VALUE, STRUCT_VALUE, KIND_NOT_SET -> null;
    };
  }
}
