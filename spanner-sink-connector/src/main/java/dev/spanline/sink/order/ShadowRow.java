package dev.spanline.sink.order;

import dev.spanline.sink.kind.SourcePosition;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is remembered of one key's events.
 *
 * @param latest the newest that was applied
 * @param cleared the newest delete whose cascade was carried out, even if the row came back
 * @param patches null unless the newest was partial
 */
public record ShadowRow(
    SourcePosition latest, @Nullable SourcePosition cleared, @Nullable Patches patches) {

  /**
   * Where each column of a partly updated row comes from.
   *
   * @param base the newest event that held the whole row, or deleted it; null if none was seen
   * @param columns by name, the columns that partial events have set since
   */
  public record Patches(@Nullable SourcePosition base, Map<String, SourcePosition> columns) {}
}
