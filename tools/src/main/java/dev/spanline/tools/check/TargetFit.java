package dev.spanline.tools.check;

import static dev.spanline.common.spanner.SpannerType.BOOL;
import static dev.spanline.common.spanner.SpannerType.BYTES;
import static dev.spanline.common.spanner.SpannerType.DATE;
import static dev.spanline.common.spanner.SpannerType.FLOAT32;
import static dev.spanline.common.spanner.SpannerType.FLOAT64;
import static dev.spanline.common.spanner.SpannerType.INT64;
import static dev.spanline.common.spanner.SpannerType.JSON;
import static dev.spanline.common.spanner.SpannerType.NUMERIC;
import static dev.spanline.common.spanner.SpannerType.PG_JSONB;
import static dev.spanline.common.spanner.SpannerType.PG_NUMERIC;
import static dev.spanline.common.spanner.SpannerType.STRING;
import static dev.spanline.common.spanner.SpannerType.TIMESTAMP;
import static dev.spanline.common.spanner.SpannerType.UUID;
import static java.util.Map.entry;

import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.event.EventSettings;
import dev.spanline.sink.evolve.Evolution;
import dev.spanline.sink.mapping.TableMapping;
import dev.spanline.tools.SpannerSinkTarget;
import dev.spanline.tools.jdbc.DebeziumFile;
import dev.spanline.tools.jdbc.JdbcColumn;
import dev.spanline.tools.jdbc.JdbcTable;
import dev.spanline.tools.jdbc.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Whether the tables of a Spanner sink's target take every value of the source's. */
final class TargetFit {
  /** The types, beside STRING, that take such values whatever their size. */
  private static final Map<ValueKind, Set<SpannerType>> TAKERS =
      Map.ofEntries(
          entry(ValueKind.BOOLEAN, Set.of(BOOL, INT64)),
          entry(ValueKind.INTEGER, Set.of(INT64, NUMERIC, PG_NUMERIC)),
          entry(ValueKind.UNSIGNED, Set.of(NUMERIC, PG_NUMERIC)),
          entry(ValueKind.FLOAT, Set.of(FLOAT32, FLOAT64)),
          entry(ValueKind.DOUBLE, Set.of(FLOAT64)),
          entry(ValueKind.TEXT, Set.of(UUID, JSON, PG_JSONB)),
          entry(ValueKind.BYTES, Set.of(BYTES, UUID)),
          entry(ValueKind.BITS, Set.of(BYTES, NUMERIC, PG_NUMERIC)),
          entry(ValueKind.JSON, Set.of(JSON, PG_JSONB)),
          entry(ValueKind.DATE, Set.of(DATE, TIMESTAMP)),
          entry(ValueKind.TIMESTAMP, Set.of(TIMESTAMP)));

  private final SpannerSinkTarget target;
  private final DebeziumFile source;
  private final Findings findings;
  private final Map<String, JdbcTable> fedBy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  TargetFit(SpannerSinkTarget target, DebeziumFile source, Findings findings) {
    this.target = target;
    this.source = source;
    this.findings = findings;
  }

  void check(JdbcTable table) {
    target.mapping().of(table.name()).ifPresent(names -> check(table, names));
  }

  private void check(JdbcTable table, TableMapping names) {
    Table copy = target.table(table.name(), names);
    String name = copy == null ? target.evolution().legalTable(names.name()) : copy.name();
    JdbcTable other = fedBy.put(name, table);
    if (other != null && names.shardColumn() == null) {
      findings.problem(
          table,
          "It goes to table %s, as %s does.".formatted(name, other),
          "Rename one in mapping.table.overrides.");
    }
    if (copy == null) {
      if (!target.evolution().createsTables()) {
        findings.problem(
            table,
            "The target has no table " + name + ".",
            "Set " + Evolution.CREATE_TABLES + "=true.");
      }
      return;
    }
    List<Column> unfilled = new ArrayList<>(copy.key());
    for (JdbcColumn column : table.columns()) {
      Column found = target.column(copy, names, column.name());
      if (found != null) {
        unfilled.remove(found);
        misfit(column, found)
            .ifPresent(
                what ->
                    findings.problem(
                        table + "." + column.name(),
                        "%s.%s is %s, which %s."
                            .formatted(copy, found.name(), found.declaredType(), what),
                        "Change that column, or drop the table and let the sink create it."));
      } else if (names.column(column.name()) != null
          && !target.evolution().addsColumns()
          && !EventSettings.ignoresUnknownColumns(target.config())) {
        findings.problem(
            table + "." + column.name(),
            "Table " + copy + " has no such column.",
            "Set " + Evolution.ADD_COLUMNS + "=true.");
      }
    }
    checkKey(table, names, copy, unfilled);
  }

  private void checkKey(JdbcTable table, TableMapping names, Table copy, List<Column> unfilled) {
    unfilled.removeIf(
        column ->
            column.name().equalsIgnoreCase(names.shardColumn())
                || column.name().equalsIgnoreCase(names.syntheticKey()));
    boolean synthetic =
        table.key().isEmpty() && copy.key().size() == 1 && copy.key().get(0).type() == STRING;
    boolean narrower =
        table.key().stream()
            .map(column -> target.column(copy, names, column))
            .anyMatch(column -> column == null || !copy.key().contains(column));
    if (narrower || (!unfilled.isEmpty() && !synthetic)) {
      findings.problem(
          table,
          "Its key is %s, but that of table %s is %s."
              .formatted(table.key(), copy, copy.key().stream().map(Column::name).toList()),
          "Drop that table, and let the sink create it.");
    }
  }

  /** Completes the sentence "The target's column ...". */
  private Optional<String> misfit(JdbcColumn from, Column to) {
    if (from.nullable() && !to.nullable()) {
      return Optional.of("may not be NULL");
    }
    SpannerType type = to.type();
    boolean anyShape =
        type == STRING
            || type == JSON
            || type == PG_JSONB
            || from.kind() == ValueKind.SET
            || from.kind() == ValueKind.OTHER;
    if (!takes(type, from) || (from.array() != to.array() && !anyShape)) {
      return Optional.of(
          "cannot hold every "
              + from.type()
              + (from.kind() == ValueKind.UNSIGNED ? " unsigned" : ""));
    }
    return isShorter(to, from) ? Optional.of("is shorter") : Optional.empty();
  }

  private static boolean isShorter(Column to, JdbcColumn from) {
    SpannerType type = to.type();
    boolean sized =
        (from.kind() == ValueKind.TEXT && type == STRING)
            || (from.kind() == ValueKind.BYTES && type == BYTES);
    boolean limited = to.maxLength() < Column.of("", 0, type.name() + "(MAX)").maxLength();
    long size = from.type().equals("uuid") ? 36 : from.size();
    return sized && limited && (size > to.maxLength() || (size == 0 && from.large()));
  }

  private boolean takes(SpannerType type, JdbcColumn from) {
    return type == STRING
        || TAKERS.getOrDefault(from.kind(), Set.of()).contains(type)
        || switch (from.kind()) {
          case INTEGER -> type == BOOL && from.type().equals("tinyint");
          case DECIMAL -> takesDecimal(type, from);
          case BITS -> type == INT64 && from.size() < 64;
          case OTHER -> true;
          default -> false;
        };
  }

  private boolean takesDecimal(SpannerType type, JdbcColumn from) {
    boolean sized = from.size() > 0;
    return switch (type) {
      case PG_NUMERIC -> true;
      case NUMERIC -> sized && from.scale() <= 9 && from.size() - from.scale() <= 29;
      case INT64 -> sized && from.scale() == 0 && from.size() <= 18;
      case FLOAT64 ->
          source.mode("decimal.handling.mode", "precise").equals("double")
              || (sized && from.size() <= 15);
      default -> false;
    };
  }
}
