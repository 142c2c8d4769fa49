package dev.spanline.tools.jdbc;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.mapping.SourceTable;
import dev.spanline.tools.ConnectorFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a Debezium connector's settings say about the tables, columns and topics that it writes. */
public record DebeziumFile(ConnectorFile file, SourceKind kind) {
  private static final Map<String, SourceKind> KINDS =
      Map.of(
          "MySqlConnector",
          SourceKind.DEBEZIUM_MYSQL,
          "MariaDbConnector",
          SourceKind.DEBEZIUM_MARIADB,
          "PostgresConnector",
          SourceKind.DEBEZIUM_POSTGRESQL);

  /** Empty for any other connector. */
  public static Optional<DebeziumFile> of(ConnectorFile file) {
    String type = file.get("connector.class");
    return Optional.ofNullable(KINDS.get(type.substring(type.lastIndexOf('.') + 1)))
        .map(kind -> new DebeziumFile(file, kind));
  }

  public boolean isPostgres() {
    return kind == SourceKind.DEBEZIUM_POSTGRESQL;
  }

  /** A setting that names one of several choices, which Debezium takes in any case. */
  public String mode(String key, String otherwise) {
    return file.get(key).isEmpty() ? otherwise : Ascii.toLowerCase(file.get(key));
  }

  public boolean captures(SourceTable table) {
    return capturesSchemaOf(table) && passes("table", table.toString());
  }

  boolean capturesSchemaOf(SourceTable table) {
    return passes(isPostgres() ? "schema" : "database", table.schema());
  }

  public boolean sends(SourceTable table, String column) {
    return passes("column", table + "." + column);
  }

  /** Whether it masks, hashes or cuts the column's values. */
  public boolean alters(SourceTable table, String column) {
    return file.settings().keySet().stream()
        .anyMatch(
            key ->
                key.matches("column\\.(mask|truncate)\\..*") && lists(key, table + "." + column));
  }

  public boolean propagatesType(SourceTable table, JdbcColumn column) {
    return lists("column.propagate.source.type", table + "." + column.name())
        || lists(
            "datatype.propagate.source.type", table + "." + column.name() + ".BIGINT UNSIGNED");
  }

  /** The columns that {@code message.key.columns} makes the key, if it names the table. */
  List<String> customKey(SourceTable table, List<String> columns) {
    return Splitter.on(';')
        .splitToStream(file.get("message.key.columns"))
        .map(entry -> entry.split(":", 2))
        .filter(entry -> entry.length == 2 && matches(entry[0], table.toString()))
        .flatMap(entry -> columns.stream().filter(column -> matches(entry[1], column)))
        .distinct()
        .toList();
  }

  /** After its routing transforms. */
  public String topic(SourceTable table) {
    String delimiter = file.get("topic.delimiter").isEmpty() ? "." : file.get("topic.delimiter");
    String topic =
        String.join(delimiter, file.get("topic.prefix"), table.schema(), table.name())
            .replaceAll("[^\\w.-]", "_");
    return file.routing().route(topic);
  }

  private boolean passes(String level, String name) {
    return file.get(level + ".include.list").isEmpty()
        ? !lists(level + ".exclude.list", name)
        : lists(level + ".include.list", name);
  }

  private boolean lists(String key, String name) {
    return matches(file.get(key), name);
  }

  /** Debezium's lists are of regular expressions, in which a comma can be escaped. */
  private static boolean matches(String list, String name) {
    return Splitter.onPattern("(?<!\\\\),")
        .trimResults()
        .omitEmptyStrings()
        .splitToStream(list)
        .anyMatch(
            regex ->
                Pattern.compile(regex.replace("\\,", ","), Pattern.CASE_INSENSITIVE)
                    .matcher(name)
                    .matches());
  }
}
