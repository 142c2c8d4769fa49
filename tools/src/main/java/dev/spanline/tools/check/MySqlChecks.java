package dev.spanline.tools.check;

import dev.spanline.sink.kind.SourceKind;
import dev.spanline.tools.jdbc.DebeziumFile;
import dev.spanline.tools.jdbc.JdbcColumn;
import dev.spanline.tools.jdbc.JdbcDatabase;
import dev.spanline.tools.jdbc.JdbcTable;
import dev.spanline.tools.jdbc.ValueKind;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a MySQL or MariaDB server does not log, and the values that Debezium cannot carry. */
final class MySqlChecks {
  private static final String REPAIR = "spanline verify --repair";

  private final JdbcDatabase database;
  private final DebeziumFile source;
  private final Findings findings;
  private final Map<String, String> variables = new HashMap<>();

  MySqlChecks(JdbcDatabase database, Findings findings) {
    this.database = database;
    this.source = database.connector();
    this.findings = findings;
    database.texts("SHOW GLOBAL VARIABLES").forEach(row -> variables.put(row.get(0), row.get(1)));
  }

  void run(List<JdbcTable> tables) {
    checkServer();
    findings.note(
        "the server",
        "It logs no rows when a column is added with a default, renamed or changed.",
        "After such DDL, run " + REPAIR + ".");
    for (JdbcTable table : tables) {
      checkActions(table);
      checkValues(table);
    }
  }

  private void checkServer() {
    boolean mariaDb = variables.getOrDefault("version", "").contains("MariaDB");
    if (mariaDb != (source.kind() == SourceKind.DEBEZIUM_MARIADB)) {
      findings.problem(
          source.file(),
          "Its connector is for the other of MySQL and MariaDB.",
          "Correct connector.class.");
    }
    require("log_bin", "ON", "there is no log to read");
    require("binlog_format", "ROW", "the log holds statements in place of rows");
    require(
        "binlog_row_image",
        "FULL",
        "the log lacks values that inserts and BigQuery's current state need");
    require(
        "binlog_row_value_options",
        "",
        "Debezium skips the updates that change part of a JSON value");
    require("log_bin_compress", "OFF", "Debezium cannot read the compressed events");
    if ("ON".equals(variables.get("binlog_transaction_compression"))
        && !source.mode("provide.transaction.metadata", "false").equals("true")) {
      findings.problem(
          "the server",
          "With binlog_transaction_compression=ON, only Kafka's offsets order a transaction's changes.",
          "Set provide.transaction.metadata=true in " + source.file() + ".");
    }
    long kept = Long.parseLong(variables.getOrDefault("binlog_expire_logs_seconds", "0"));
    if (kept > 0 && kept < Duration.ofDays(1).toSeconds()) {
      findings.problem(
          "the server",
          "It keeps its log for less than a day, so an outage loses changes.",
          "Raise binlog_expire_logs_seconds.");
    }
    String grants = database.texts("SHOW GRANTS").toString();
    if (!grants.contains("ALL PRIVILEGES ON *.*")
        && !(grants.matches("(?s).*REPLICATION (SLAVE|REPLICA).*")
            && grants.matches("(?s).*(REPLICATION CLIENT|BINLOG MONITOR).*"))) {
      findings.problem(
          source.file(),
          "Its user may not read the log.",
          "GRANT SELECT, RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* to it.");
    }
  }

  /** A variable that this server does not have is no problem. */
  private void require(String name, String wanted, String otherwise) {
    String value = variables.getOrDefault(name, wanted);
    if (!value.equalsIgnoreCase(wanted)) {
      findings.problem(
          "the server",
          "With %s=%s, %s.".formatted(name, value, otherwise),
          "Set %s='%s'.".formatted(name, wanted));
    }
  }

  /** From 9.6 on, MySQL carries out the actions above InnoDB, and so logs them. */
  private void checkActions(JdbcTable table) {
    if (!"OFF".equals(variables.get("innodb_native_foreign_keys"))) {
      database
          .actionsOn(table.name())
          .forEach(
              key ->
                  findings.problem(
                      table,
                      "The server does not log what %s of foreign key %s to %s does, so the copy keeps the old rows."
                          .formatted(key.action(), key.name(), key.parent()),
                      "Run %s before the cutover, and regularly for BigQuery. Until then, give the Spanner table no such constraint except ON DELETE CASCADE."
                          .formatted(REPAIR)));
    }
  }

  private void checkValues(JdbcTable table) {
    if (source.kind() == SourceKind.DEBEZIUM_MARIADB
        && "NOBLOB".equals(variables.get("binlog_row_image"))) {
      findings.columns(
          table,
          table.columns().stream().filter(JdbcColumn::large),
          "Debezium for MariaDB sends NULL for what the log lacks.",
          "Set binlog_row_image='FULL'.");
    }
    if (!source.mode("bigint.unsigned.handling.mode", "long").equals("precise")) {
      findings.columns(
          table,
          table
              .columnsOf(ValueKind.UNSIGNED)
              .filter(column -> !source.propagatesType(table.name(), column)),
          "Debezium sends a BIGINT UNSIGNED of 2^63 or more as a negative number.",
          "Set bigint.unsigned.handling.mode=precise before the first snapshot.");
    }
    findings.columns(
        table,
        database.having(
            table,
            table.columnsOf(ValueKind.DATE, ValueKind.TIMESTAMP),
            "MONTH(%1$s) = 0 OR DAYOFMONTH(%1$s) = 0 OR YEAR(%1$s) = 0"),
        "Debezium sends a zero date as NULL or as 1970.",
        "Update those rows to NULL or a real date.");
    if (source.mode("enable.time.adjuster", "true").equals("true")) {
      findings.columns(
          table,
          database.having(
              table,
              table.columns().stream()
                  .filter(column -> column.type().matches("year|date|datetime")),
              "LEFT(%s, 4) < '0100'"),
          "Debezium moves a year below 100 into another century.",
          "Set enable.time.adjuster=false.");
    }
    findings.columns(
        table,
        database.having(
            table, table.columnsOf(ValueKind.FLOAT), "CAST(CAST(%1$s AS CHAR) AS FLOAT) <> %1$s"),
        "A snapshot reads only six digits of a FLOAT.",
        "After each snapshot, run " + REPAIR + ".");
  }
}
