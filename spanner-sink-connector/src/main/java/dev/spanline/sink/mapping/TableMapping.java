package dev.spanline.sink.mapping;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where the rows of one source table go.
 *
 * @param name the target table
 * @param renamed target columns by source column; others keep their names
 * @param dropped the source columns that are left out on purpose
 * @param syntheticKey the target column that identifies rows of a table with no key
 * @param shardColumn the target column that names the source database's shard
 */
public record TableMapping(
    String name,
    Map<String, String> renamed,
    Set<String> dropped,
    @Nullable String syntheticKey,
    @Nullable String shardColumn) {

  public static TableMapping unchanged(String name) {
    return new TableMapping(name, Map.of(), Set.of(), null, null);
  }

  /** The target column of a source column, or null if it is dropped. */
  public @Nullable String column(String source) {
    if (dropped.contains(source)
        || (!renamed.containsKey(source) && AnyCase.contains(dropped, source))) {
      return null;
    }
    return requireNonNullElse(AnyCase.find(renamed, source), source);
  }
}
