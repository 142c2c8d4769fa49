package dev.spanline.tools.check;

import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.jdbc.DebeziumFile;
import dev.spanline.tools.jdbc.JdbcTable;
import dev.spanline.tools.jdbc.ValueKind;
import java.util.Collections;
import java.util.List;

/** The settings of Debezium and of its converters that lose something, whatever the database. */
final class DebeziumChecks {
  private DebeziumChecks() {}

  static void run(DebeziumFile source, Findings findings) {
    ConnectorFile file = source.file();
    if (file.list("transforms").stream()
        .anyMatch(
            alias -> file.get("transforms." + alias + ".type").endsWith("ExtractNewRecordState"))) {
      findings.problem(
          file, "ExtractNewRecordState removes what orders the events.", "Remove that transform.");
    }
    if (source.mode("snapshot.mode", "initial").matches("no_data|schema_only|never")) {
      findings.note(
          file,
          "With this snapshot.mode, the rows that exist are not sent.",
          "Load them another way, or set snapshot.mode=initial.");
    }
    List<String> skipped = List.of(source.mode("skipped.operations", "t").split("\\s*,\\s*"));
    if (!Collections.disjoint(skipped, List.of("c", "u", "d"))) {
      findings.problem(
          file, "skipped.operations leaves out changes.", "Set skipped.operations=none.");
    } else if (skipped.contains("t")) {
      findings.note(
          file,
          "Debezium would skip a TRUNCATE, and the copy keep its rows.",
          "Set skipped.operations=none, so that it becomes a dead letter.");
    }
    if (!source.mode("event.processing.failure.handling.mode", "fail").equals("fail")) {
      findings.problem(
          file,
          "Debezium skips the events that it cannot read.",
          "Set event.processing.failure.handling.mode=fail.");
    }
    if (!source.mode("event.converting.failure.handling.mode", "warn").equals("fail")) {
      findings.note(
          file,
          "Debezium sends NULL for a value that it cannot convert.",
          "Set event.converting.failure.handling.mode=fail.");
    }
    if (source.mode("errors.tolerance", "none").equals("all")) {
      findings.problem(
          file, "Connect drops the events that a converter refuses.", "Remove errors.tolerance.");
    }
    if (source.mode("value.converter.schemas.enable", "true").equals("false")) {
      findings.problem(
          file,
          "Without schemas, dates, decimals and bytes look like numbers and text.",
          "Set value.converter.schemas.enable=true, or use Avro.");
    }
  }

  static void run(DebeziumFile source, JdbcTable table, Findings findings) {
    if (table.key().isEmpty()) {
      findings.problem(
          table,
          "It has no primary key. The Spanner sink can copy its inserts but no update or delete,"
              + " and BigQuery can keep no current state of it.",
          "Give it a primary key. If it only gets inserts, you can leave it, with"
              + " provide.transaction.metadata=true and one sink task to keep equal rows apart. Rows inserted during a"
              + " blocking snapshot may then come twice.");
    }
    if (source.mode("decimal.handling.mode", "precise").equals("double")) {
      findings.columns(
          table,
          table
              .columnsOf(ValueKind.DECIMAL)
              .filter(column -> column.size() == 0 || column.size() > 15),
          "A double cannot hold all their digits.",
          "Set decimal.handling.mode=precise.");
    }
    if (source.mode("time.precision.mode", "adaptive").equals("connect")) {
      findings.columns(
          table,
          table.columnsOf(ValueKind.TIMESTAMP, ValueKind.TIME).filter(column -> column.scale() > 3),
          "Connect's times have only milliseconds.",
          "Remove time.precision.mode.");
    }
    if (source.mode("time.precision.mode", "adaptive").equals("nanoseconds")) {
      findings.columns(
          table,
          table.columnsOf(ValueKind.TIMESTAMP),
          "Nanoseconds reach only from the year 1677 to 2262.",
          "Remove time.precision.mode.");
    }
    if (fillsDefaults(source.file())) {
      findings.columns(
          table,
          table.columns().stream().filter(column -> column.nullable() && column.hasDefault()),
          "JsonConverter puts the column's default in the place of NULL.",
          "Set value.converter.replace.null.with.default=false in " + source.file() + ".");
    }
  }

  /** A file that names no converter gets the worker's, which is not known here. */
  static boolean fillsDefaults(ConnectorFile file) {
    return file.get("value.converter").endsWith(".JsonConverter")
        && !file.get("value.converter.replace.null.with.default").equalsIgnoreCase("false");
  }
}
