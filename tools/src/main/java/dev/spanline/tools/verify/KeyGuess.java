package dev.spanline.tools.verify;

import dev.spanline.bigquery.row.KeyText;
import dev.spanline.bigquery.row.PackedTimes;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.tools.jdbc.JdbcColumn;
import dev.spanline.tools.jdbc.ValueKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out {@code _metadata_key} for a row that BigQuery lacks. Its text depends on how the source
 * connector sends a key, so each way is tried on the rows that BigQuery has, and a key is given
 * only if the ways that are left agree on it.
 */
final class KeyGuess {
  /**
   * Debezium sends a date as days or milliseconds, and without a schema its key is in name order.
   */
  private record Way(boolean sorted, boolean inDays, ChronoUnit unit, boolean wrapped) {}

  private final ComparedTable table;
  private final List<Way> ways = new ArrayList<>();

  KeyGuess(ComparedTable table) {
    this.table = table;
    if (table.kind() == SourceKind.SPANNER) {
      ways.add(new Way(false, false, ChronoUnit.MILLIS, false));
      return;
    }
    for (int bits = 0; bits < 16; bits++) {
      ways.add(
          new Way(
              (bits & 1) > 0,
              (bits & 2) > 0,
              (bits & 4) > 0 ? ChronoUnit.MILLIS : ChronoUnit.MICROS,
              (bits & 8) > 0));
    }
  }

  void learn(List<@Nullable Object> row, String key) {
    ways.removeIf(way -> !text(way, row).equals(Optional.of(key)));
  }

  Optional<String> of(List<@Nullable Object> row) {
    List<Optional<String>> texts = ways.stream().map(way -> text(way, row)).distinct().toList();
    return texts.size() == 1 ? texts.get(0) : Optional.empty();
  }

  private Optional<String> text(Way way, List<@Nullable Object> row) {
    Stream<CapturedColumn> key =
        way.sorted()
            ? table.key().stream().sorted(Comparator.comparing(CapturedColumn::name))
            : table.key().stream();
    try {
      return Optional.of(
          KeyText.of(
              key.<@Nullable Object>map(
                      column -> part(way, column, row.get(table.columns().indexOf(column))))
                  .toList()));
    } catch (IllegalArgumentException | DateTimeException e) {
      return Optional.empty();
    }
  }

  private @Nullable Object part(Way way, CapturedColumn column, @Nullable Object value) {
    if (!(value instanceof String text)) {
      return null;
    }
    JdbcColumn source = table.jdbc().get(column.name());
    if (source != null && source.kind() == ValueKind.UNSIGNED && way.wrapped()) {
      return new BigInteger(text).longValue();
    }
    if (column.type().code().equals(CellFormat.DATETIME)) {
      Instant time = Instant.parse(text.endsWith("Z") ? text : text + "Z");
      return way.unit() == ChronoUnit.MILLIS ? time.toEpochMilli() : PackedTimes.micros(time);
    }
    return switch (column.type().element()) {
      case BOOL -> Boolean.valueOf(text);
      case INT64, ENUM, PG_OID, NUMERIC -> new BigDecimal(text);
      case FLOAT32, FLOAT64 -> Double.valueOf(text);
      case BYTES, PROTO -> Base64.getDecoder().decode(text);
      case DATE ->
          LocalDate.parse(text).toEpochDay() * (way.inDays() ? 1 : Duration.ofDays(1).toMillis());
      case TIMESTAMP -> Instant.parse(text);
      case STRING, UUID, PG_NUMERIC, JSON, PG_JSONB, OTHER -> text;
    };
  }
}
