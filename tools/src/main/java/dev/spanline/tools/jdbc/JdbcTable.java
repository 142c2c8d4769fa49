package dev.spanline.tools.jdbc;

import dev.spanline.sink.mapping.SourceTable;
import java.util.List;
import java.util.stream.Stream;

/**
 * A table that the connector captures, with the columns that it sends.
 *
 * @param key empty if Debezium finds none
 */
public record JdbcTable(SourceTable name, List<JdbcColumn> columns, List<String> key) {
  public Stream<JdbcColumn> columnsOf(ValueKind... kinds) {
    return columns.stream().filter(column -> List.of(kinds).contains(column.kind()));
  }

  @Override
  public String toString() {
    return name.toString();
  }
}
