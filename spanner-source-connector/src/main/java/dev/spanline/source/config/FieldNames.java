package dev.spanline.source.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.hash.Hashing;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Names the fields that carry a table's columns. */
public enum FieldNames {
  /** Each field has its column's name. */
  NONE,
  /** Each field has a name that Avro's specification allows. */
  AVRO;

  private static final Pattern ILLEGAL = Pattern.compile("\\W");

  /**
   * Each column's field, by the column's name. The key's are chosen first, since a column added
   * later must not rename them: the same key would then hash to another Kafka partition.
   */
  public Map<String, String> of(List<CapturedColumn> columns) {
    Map<String, String> fields = new HashMap<>();
    assign(columns.stream().filter(CapturedColumn::isKey).toList(), fields);
    assign(columns.stream().filter(column -> !column.isKey()).toList(), fields);
    return fields;
  }

  /** Tells apart names that have become equal. It depends on nothing but the original name. */
  static String suffixOf(String name) {
    return "_" + Hashing.sha256().hashString(name, UTF_8).toString().substring(0, 8);
  }

  private void assign(List<CapturedColumn> columns, Map<String, String> fields) {
    List<String> names = columns.stream().map(CapturedColumn::name).sorted().toList();
    Map<String, Long> wanted = names.stream().collect(groupingBy(this::adjust, counting()));
    Set<String> taken = new HashSet<>(fields.values());
    for (String name : names) {
      String field = adjust(name);
      boolean contested = !field.equals(name) && wanted.getOrDefault(field, 0L) > 1;
      if (contested || taken.contains(field)) {
        do {
          field += suffixOf(name);
        } while (wanted.containsKey(field) || taken.contains(field));
      }
      taken.add(field);
      fields.put(name, field);
    }
  }

  private String adjust(String name) {
    if (this == NONE) {
      return name;
    }
    String field = ILLEGAL.matcher(name).replaceAll("_");
    return Character.isDigit(field.charAt(0)) ? "_" + field : field;
  }
}
