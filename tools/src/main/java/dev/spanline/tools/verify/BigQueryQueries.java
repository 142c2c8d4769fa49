package dev.spanline.tools.verify;

import static java.util.Objects.requireNonNull;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.auth.Credentials;
import com.google.cloud.NoCredentials;
import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryOptions;
import com.google.cloud.bigquery.DataFormatOptions;
import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.FieldValue;
import com.google.cloud.bigquery.FieldValueList;
import com.google.cloud.bigquery.LegacySQLTypeName;
import com.google.cloud.bigquery.QueryJobConfiguration;
import com.google.cloud.bigquery.TableResult;
import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.schema.Binding;
import dev.spanline.bigquery.schema.TableId;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads BigQuery's tables through Google's client. */
final class BigQueryQueries {
  private final BigQuery queries;

  BigQueryQueries(BigQuerySinkConfig config) {
    Credentials credentials = config.credentials();
    queries =
        BigQueryOptions.newBuilder()
            .setHost(config.restUrl())
            .setProjectId(config.jobProject())
            .setCredentials(credentials == null ? NoCredentials.getInstance() : credentials)
            // Otherwise timestamps come as floating-point seconds.
            .setDataFormatOptions(DataFormatOptions.newBuilder().useInt64Timestamp(true).build())
            .build()
            .getService();
  }

  /** By a query, since listing a table leaves out the changes that are not merged yet. */
  void select(TableId id, Table copy, List<String> columns, Consumer<List<@Nullable Object>> rows) {
    Projection projection =
        new Projection(
            columns, Binding.fields(copy).stream().map(TableFieldSchema::getName).toList());
    if (projection.present().isEmpty()) {
      return;
    }
    // No column's name can hold a backtick or a backslash.
    TableResult result =
        query("SELECT `" + String.join("`, `", projection.present()) + "` FROM " + id.sql());
    List<Field> types = requireNonNull(result.getSchema()).getFields();
    for (FieldValueList values : result.iterateAll()) {
      List<@Nullable Object> row = new ArrayList<>();
      for (int i = 0; i < values.size(); i++) {
        row.add(plain(types.get(i), values.get(i)));
      }
      rows.accept(projection.widen(row));
    }
  }

  private TableResult query(String sql) {
    try {
      return queries.query(QueryJobConfiguration.newBuilder(sql).setUseQueryCache(false).build());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while reading BigQuery.", e);
    }
  }

  private static @Nullable Object plain(Field field, FieldValue value) {
    if (value.isNull()) {
      return null;
    }
    if (value.getAttribute() == FieldValue.Attribute.REPEATED) {
      return value.getRepeatedValue().stream().map(element -> plain(field, element)).toList();
    }
    return field.getType().equals(LegacySQLTypeName.TIMESTAMP)
        ? Instant.EPOCH.plus(value.getLongValue(), ChronoUnit.MICROS).toString()
        : value.getStringValue();
  }
}
