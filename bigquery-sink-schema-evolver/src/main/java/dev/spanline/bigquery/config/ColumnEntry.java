package dev.spanline.bigquery.config;

import dev.spanline.common.config.Validation;
import java.util.List;
import java.util.stream.Stream;

/** An entry of a column list: {@code column} or {@code table.column}, in any letter case. */
public record ColumnEntry(String key, String text) {
  private static final List<String> KEYS =
      List.of(SinkKeys.IGNORED_COLUMNS, SinkKeys.PARTITION_COLUMNS, SinkKeys.CLUSTER_COLUMNS);

  /** The entries of every column list. */
  public static List<ColumnEntry> all(BigQuerySinkConfig config) {
    return KEYS.stream().flatMap(key -> of(config, key).stream()).toList();
  }

  /** The same from settings that may have mistakes elsewhere. */
  public static List<ColumnEntry> all(Validation validation) {
    return KEYS.stream()
        .flatMap(key -> of(key, Stream.of(validation.given(key).split(",", -1))))
        .toList();
  }

  static List<ColumnEntry> of(BigQuerySinkConfig config, String key) {
    return of(key, config.list(key).stream()).toList();
  }

  private static Stream<ColumnEntry> of(String key, Stream<String> texts) {
    return texts
        .map(String::strip)
        .filter(text -> !text.isEmpty())
        .map(text -> new ColumnEntry(key, text));
  }

  /** Whether it starts with this table's name. */
  public boolean names(String table) {
    return text.regionMatches(true, 0, table, 0, table.length())
        && text.substring(table.length()).stripLeading().startsWith(".");
  }

  /** What it can mean in this table. A column's own name may have a dot in it. */
  public List<String> columnsIn(String table) {
    return names(table)
        ? List.of(text.substring(text.indexOf('.', table.length()) + 1).strip(), text)
        : List.of(text);
  }
}
