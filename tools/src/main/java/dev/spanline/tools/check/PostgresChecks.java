package dev.spanline.tools.check;

import dev.spanline.tools.jdbc.DebeziumFile;
import dev.spanline.tools.jdbc.JdbcColumn;
import dev.spanline.tools.jdbc.JdbcDatabase;
import dev.spanline.tools.jdbc.JdbcTable;
import dev.spanline.tools.jdbc.ValueKind;
import java.util.List;

/** What a PostgreSQL server does not log, and the values that Debezium cannot carry. */
record PostgresChecks(JdbcDatabase database, Findings findings) {
  private static final String REPAIR = "spanline verify --repair";

  /** The types that Debezium sends in forms of its own. It leaves any other such column out. */
  private static final String SENT =
      "interval|timetz|money|point|hstore|geometry|geography|tstzrange|tsvector|.*vec(tor)?";

  void run(List<JdbcTable> tables) {
    DebeziumFile source = database.connector();
    if (!ask("SHOW wal_level").equals("logical")) {
      findings.problem(
          "the server", "Its log cannot be decoded.", "Set wal_level=logical, and restart it.");
    }
    if (ask("SELECT bool_or((rolsuper OR rolreplication) AND rolname = current_user OR rolname = 'rds_replication'"
            + " AND pg_has_role(oid, 'member')) FROM pg_roles")
        .equals("f")) {
      findings.problem(
          source.file(), "Its user may not read the log.", "ALTER ROLE it WITH REPLICATION.");
    }
    if (!source.mode("plugin.name", "decoderbufs").equals("pgoutput")) {
      findings.note(
          source.file(),
          "Its decoder has to be installed on the server.",
          "Set plugin.name=pgoutput.");
    }
    findings.note(
        "the server",
        "It logs no rows when a column is added with a default, renamed or changed.",
        "After such DDL, run " + REPAIR + ".");
    for (JdbcTable table : tables) {
      checkLogging(table);
      checkValues(source, table);
    }
  }

  /** Whether updates carry the large values that they leave alone. */
  static boolean logsWholeRows(JdbcDatabase database, JdbcTable table) {
    return attribute(database, table, "relreplident").equals("f");
  }

  private void checkLogging(JdbcTable table) {
    String name = database.quote(table.name());
    if (attribute(database, table, "relpersistence").equals("u")) {
      findings.problem(table, "It is not logged.", "ALTER TABLE " + name + " SET LOGGED.");
    }
    findings.columns(
        table,
        table.columns().stream().filter(JdbcColumn::generated),
        "The log does not hold generated columns.",
        "List them in column.exclude.list, and generate them in the copy.");
    String identity = attribute(database, table, "relreplident");
    if (identity.equals("f")) {
      return;
    }
    String fix = "ALTER TABLE " + name + " REPLICA IDENTITY FULL.";
    if (table.columns().stream()
        .anyMatch(column -> column.large() && !table.key().contains(column.name()))) {
      findings.note(
          table, "An update of its key does not carry its large values, and is refused.", fix);
    }
    if (identity.equals("n") || (identity.equals("d") && table.key().isEmpty())) {
      findings.problem(
          table,
          "It has no replica identity, so its updates and deletes will fail once it is published.",
          fix);
    }
    findings.columns(
        table,
        table.columns().stream()
            .filter(
                column ->
                    column.type().matches(".*vec(tor)?")
                        || (column.array()
                            && !column
                                .type()
                                .matches("text|varchar|bpchar|bytea|int4|int8|uuid|jsonb?|enum"))),
        "If an update leaves a large value of this type alone, Debezium sends NULL for it.",
        fix);
  }

  private void checkValues(DebeziumFile source, JdbcTable table) {
    if (!source.mode("include.unknown.datatypes", "false").equals("true")) {
      findings.columns(
          table,
          table.columnsOf(ValueKind.OTHER).filter(column -> !column.type().matches(SENT)),
          "Debezium leaves out columns of this type.",
          "Set include.unknown.datatypes=true to get their text as bytes.");
    }
    if (source.mode("interval.handling.mode", "numeric").equals("numeric")) {
      findings.columns(
          table,
          table.columns().stream().filter(column -> column.type().equals("interval")),
          "Debezium turns months into an average number of days.",
          "Set interval.handling.mode=string.");
    }
    if (source.mode("decimal.handling.mode", "precise").equals("precise")) {
      findings.columns(
          table,
          database.having(table, table.columnsOf(ValueKind.DECIMAL), "%s::text ~ 'NaN|Infinity'"),
          "Debezium sends NULL for a numeric that is NaN or infinite.",
          "Set decimal.handling.mode=string.");
    }
    if (source.file().get("value.converter").endsWith(".JsonConverter")) {
      findings.columns(
          table,
          database.having(
              table,
              table.columnsOf(ValueKind.FLOAT, ValueKind.DOUBLE),
              "%s::text ~ 'NaN|Infinity'"),
          "JsonConverter reads a float that is NaN or infinite as 0.",
          "Use Avro.");
    }
    findings.columns(
        table,
        database.having(
            table, table.columns().stream().filter(JdbcColumn::array), "array_ndims(%s) > 1"),
        "Debezium cannot send arrays of several dimensions.",
        "Store them as jsonb.");
    findings.columns(
        table,
        database.having(
            table,
            table.columnsOf(ValueKind.DATE, ValueKind.TIMESTAMP),
            "%s::text ~ 'BC|[0-9]{5}-'"),
        "Spanner and BigQuery hold only the years 1 to 9999.",
        "Correct those rows.");
  }

  private String ask(String query) {
    return database.texts(query).get(0).get(0);
  }

  private static String attribute(JdbcDatabase database, JdbcTable table, String name) {
    return database
        .texts(
            "SELECT " + name + " FROM pg_class WHERE oid = ?::regclass",
            database.quote(table.name()))
        .get(0)
        .get(0);
  }
}
