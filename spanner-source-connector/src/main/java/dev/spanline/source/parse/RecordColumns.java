package dev.spanline.source.parse;

import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.spanner.SpannerType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The columns that one record mentions: the keys and, for most updates, only the modified ones.
 *
 * @param wholeRow whether a record of its kind names every column that the stream captures
 */
public record RecordColumns(String table, boolean wholeRow, List<Mention> mentions) {
  public record Mention(String name, ColumnType type, boolean key) {
    /** How a record names the type of a proto or an enum is not documented. */
    boolean has(ColumnType declared) {
      return declared.equals(type)
          || (declared.array() == type.array()
              && declared.element().onTheWire() == type.element()
              && type.element() != SpannerType.OTHER);
    }
  }

  public long keyCount() {
    return mentions.stream().filter(Mention::key).count();
  }

  /** Whether a table with these columns, by name, has every mentioned one as it is mentioned. */
  public boolean fits(Map<String, CapturedColumn> columns) {
    for (Mention mention : mentions) {
      CapturedColumn column = columns.get(mention.name);
      if (column == null || !mention.has(column.type()) || mention.key != column.isKey()) {
        return false;
      }
    }
    return true;
  }

  /** The mentioned columns alone, with the key order of {@code known} if it has the same key. */
  public List<CapturedColumn> alone(List<CapturedColumn> known) {
    boolean sameKey = hasKeyOf(known);
    Map<String, CapturedColumn> byName = byName(known);
    List<CapturedColumn> columns = new ArrayList<>();
    int keys = 0;
    for (Mention mention : mentions) {
      CapturedColumn same = byName.get(mention.name);
      int keyOrdinal = 0;
      if (mention.key) {
        keyOrdinal = sameKey && same != null ? same.keyOrdinal() : ++keys;
      }
      ColumnType type = same != null && mention.has(same.type()) ? same.type() : mention.type;
      columns.add(new CapturedColumn(mention.name, type, keyOrdinal));
    }
    return columns;
  }

  /** The {@code known} columns, corrected and extended by the record, which is always right. */
  public List<CapturedColumn> overlay(List<CapturedColumn> known) {
    Map<String, CapturedColumn> merged = byName(hasKeyOf(known) ? known : List.of());
    alone(known).forEach(column -> merged.put(column.name(), column));
    return List.copyOf(merged.values());
  }

  /** With another key, it is another table of the same name. */
  private boolean hasKeyOf(List<CapturedColumn> known) {
    List<String> keys =
        known.stream().filter(CapturedColumn::isKey).map(CapturedColumn::name).toList();
    return keys.size() == keyCount()
        && mentions.stream().allMatch(mention -> mention.key == keys.contains(mention.name));
  }

  public static Map<String, CapturedColumn> byName(List<CapturedColumn> columns) {
    Map<String, CapturedColumn> byName = new LinkedHashMap<>();
    columns.forEach(column -> byName.put(column.name(), column));
    return byName;
  }
}
