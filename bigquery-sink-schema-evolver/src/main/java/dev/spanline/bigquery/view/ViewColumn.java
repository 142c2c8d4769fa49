package dev.spanline.bigquery.view;

import com.google.api.services.bigquery.model.TableFieldSchema;
import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.bigquery.schema.ColumnNames;
import dev.spanline.bigquery.schema.Ddl;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.bigquery.schema.SchemaPlanner;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column of the source table, as a changelog holds it.
 *
 * @param value an expression over the changelog's columns
 * @param source the changelog column that has its name from the source column
 */
record ViewColumn(String name, String value, String source) {
  private static final Pattern SIBLING =
      Pattern.compile(
          "(.+)__(?:bool|int64|float64|numeric|bignumeric|string|bytes|json|date|timestamp)(?:_array)?");

  /**
   * The changelog's data columns. Text and bytes convert into each other in Spanner, so such a
   * column and its sibling become one, of the sibling's type.
   *
   * @param ownNames names that source columns are known to have, and that are therefore no siblings
   */
  static List<ViewColumn> of(List<TableFieldSchema> fields, Set<String> ownNames) {
    Map<String, TableFieldSchema> seen = new HashMap<>();
    Map<String, ViewColumn> columns = new LinkedHashMap<>();
    for (TableFieldSchema field : fields) {
      String name = field.getName();
      if (MetadataColumns.isReserved(ColumnNames.folded(name))) {
        continue;
      }
      Matcher sibling = SIBLING.matcher(name);
      TableFieldSchema first =
          sibling.matches() && !ownNames.contains(name)
              ? seen.get(ColumnNames.folded(sibling.group(1)))
              : null;
      String converted = first == null ? null : converted(first, field);
      String own = first == null ? name : first.getName();
      if (converted == null) {
        columns.put(name, new ViewColumn(name, Ddl.quoted(name), own));
      } else {
        columns.put(
            own,
            new ViewColumn(own, "COALESCE(%s, %s)".formatted(Ddl.quoted(name), converted), own));
      }
      seen.put(ColumnNames.folded(name), field);
    }
    return List.copyOf(columns.values());
  }

  private static @Nullable String converted(TableFieldSchema from, TableFieldSchema to) {
    if (isScalar(from, BigQueryType.STRING) && isScalar(to, BigQueryType.BYTES)) {
      return "CAST(%s AS BYTES)".formatted(Ddl.quoted(from.getName()));
    }
    return isScalar(from, BigQueryType.BYTES) && isScalar(to, BigQueryType.STRING)
        ? "SAFE_CONVERT_BYTES_TO_STRING(%s)".formatted(Ddl.quoted(from.getName()))
        : null;
  }

  private static boolean isScalar(TableFieldSchema field, BigQueryType type) {
    return type.isSpelled(field.getType()) && !SchemaPlanner.isRepeated(field);
  }
}
