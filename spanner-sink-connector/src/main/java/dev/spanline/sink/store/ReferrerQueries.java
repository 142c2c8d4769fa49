package dev.spanline.sink.store;

import static java.util.stream.Collectors.joining;

import com.google.cloud.spanner.Statement;
import com.google.common.collect.Iterables;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SqlDialect;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.order.RowKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * Queries for the rows whose columns, such as a foreign key's, hold given values: each row's key,
 * then those columns.
 */
final class ReferrerQueries {
  /** Each parameter costs up to two of the 1,000 function calls that Spanner allows a query. */
  private static final int MAX_PARAMETERS = 200;

  private ReferrerQueries() {}

  static List<Statement> of(
      SqlDialect sql, Table table, List<Column> matched, Collection<RowKey> values) {
    String columns =
        Stream.concat(table.key().stream(), matched.stream())
            .map(column -> sql.quote(column.name()))
            .collect(joining(", "));
    String select = "SELECT %s FROM %s WHERE ".formatted(columns, sql.table(table.name()));
    List<Statement> queries = new ArrayList<>();
    for (List<RowKey> some : Iterables.partition(values, MAX_PARAMETERS / matched.size())) {
      Statement.Builder query = Statement.newBuilder(select);
      int number = 0;
      for (RowKey wanted : some) {
        for (int place = 0; place < matched.size(); place++) {
          if (number++ > 0) {
            query.append(place == 0 ? " OR " : " AND ");
          }
          query.append(sql.quote(matched.get(place).name()) + " = " + sql.parameter(number));
          query.bind("p" + number).to(wanted.value(place));
        }
      }
      queries.add(query.build());
    }
    return queries;
  }
}
