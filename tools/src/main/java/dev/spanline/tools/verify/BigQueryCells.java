package dev.spanline.tools.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.common.base.Utf8;
import dev.spanline.bigquery.row.PackedTimes;
import dev.spanline.bigquery.row.RowBuffer;
import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.bigquery.schema.ColumnNames;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.spanner.SpannerType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Puts a source's values into the columns of a BigQuery table where the sink would. */
final class BigQueryCells {
  static final String TEXT_SIBLING = "__string";

  private final Map<String, TableFieldSchema> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  BigQueryCells(List<TableFieldSchema> fields) {
    fields.forEach(field -> this.fields.put(field.getName(), field));
  }

  static BigQueryType typeOf(TableFieldSchema field) {
    return Objects.requireNonNullElse(BigQueryType.named(field.getType()), BigQueryType.STRING);
  }

  /** Moves what a column cannot hold to its text sibling, if it has one. */
  void moveMisfits(Map<String, @Nullable Object> cells) {
    fields.forEach(
        (name, field) -> {
          if (fields.containsKey(name + TEXT_SIBLING)
              && cells.get(name) instanceof String text
              && !fits(field, text)) {
            cells.put(name + TEXT_SIBLING, cells.remove(name));
          }
        });
  }

  /** A key whose type has changed also fills its older column, where it fits. */
  void fillOlderColumn(Map<String, @Nullable Object> cells, CapturedColumn key, String text) {
    TableFieldSchema older = fields.get(ColumnNames.legal(key.name()));
    if (older == null || cells.containsKey(older.getName())) {
      return;
    }
    byte[] bytes =
        key.type().element() == SpannerType.BYTES
            ? Base64.getDecoder().decode(text)
            : text.getBytes(UTF_8);
    String value =
        typeOf(older) == BigQueryType.BYTES
            ? Base64.getEncoder().encodeToString(bytes)
            : new String(bytes, UTF_8);
    if (Utf8.isWellFormed(bytes) && fits(older, value)) {
      cells.put(older.getName(), value);
    }
  }

  private static boolean fits(TableFieldSchema field, String text) {
    try {
      write(new RowBuffer(), 1, typeOf(field), text);
      return true;
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      return false;
    }
  }

  static void write(RowBuffer out, int field, BigQueryType type, String text) {
    switch (type) {
      case BOOL -> out.bool(field, Boolean.parseBoolean(text));
      case INT64 -> out.int64(field, Long.parseLong(text));
      case FLOAT64 -> out.float64(field, Double.parseDouble(text));
      case NUMERIC, BIGNUMERIC -> out.string(field, new BigDecimal(text).toPlainString());
      case STRING, JSON -> out.string(field, text);
      case BYTES -> out.bytes(field, Base64.getDecoder().decode(text));
      case DATE -> out.int64(field, LocalDate.parse(text).toEpochDay());
      case TIME -> out.int64(field, PackedTimes.packedTime(LocalTime.parse(text)));
      case DATETIME ->
          out.int64(
              field,
              PackedTimes.packedDateTime(Instant.parse(text.endsWith("Z") ? text : text + "Z")));
      case TIMESTAMP -> out.int64(field, PackedTimes.micros(Instant.parse(text)));
      case STRUCT -> throw new IllegalArgumentException();
    }
  }
}
