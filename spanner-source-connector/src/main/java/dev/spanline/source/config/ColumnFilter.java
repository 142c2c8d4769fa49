package dev.spanline.source.config;

import dev.spanline.common.change.TableSchemas.CapturedColumn;
import java.util.List;

/** Chooses columns, by {@code table.column} or, to exclude one from every table, by its name. */
public final class ColumnFilter {
  private final NameFilter qualified;
  private final NameList excludedEverywhere;

  public ColumnFilter(List<String> include, List<String> exclude) {
    this.qualified = NameFilter.of(include, exclude);
    this.excludedEverywhere = NameList.ofPlainColumns(exclude);
  }

  /** What the lists say of a column. A key column is published whatever they say. */
  public boolean accepts(String table, String column) {
    return qualified.accepts(table + "." + column) && !excludedEverywhere.matches(column);
  }

  public List<CapturedColumn> published(String table, List<CapturedColumn> columns) {
    return columns.stream()
        .filter(column -> column.isKey() || accepts(table, column.name()))
        .toList();
  }
}
