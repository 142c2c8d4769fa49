package dev.spanline.sink.mapping;

import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import dev.spanline.common.config.FilterCheck;
import dev.spanline.common.config.Keys;
import dev.spanline.common.config.TextRules;
import dev.spanline.common.config.Validation;
import dev.spanline.sink.convert.SourceType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigException;

/** The keys that say how the source's tables and columns map to the target's. */
public final class MappingSettings {
  public static final Keys KEYS = new Keys(FilterCheck.KEYS);

  public static final String SESSION_FILE =
      KEYS.add("mapping.session.file", STRING, "", MEDIUM)
          .doc("A session file of the Spanner migration tool, at this path on every worker.");
  public static final String OVERRIDES_FILE =
      KEYS.add("mapping.overrides.file", STRING, "", MEDIUM)
          .doc("A JSON file of renamedTables and renamedColumns, at this path on every worker.");
  public static final String TABLE_OVERRIDES =
      KEYS.add("mapping.table.overrides", STRING, "", MEDIUM)
          .doc("New table names: [{Old, New}, ...].");
  public static final String COLUMN_OVERRIDES =
      KEYS.add("mapping.column.overrides", STRING, "", MEDIUM)
          .doc("New column names, with the source table on both sides: [{T.old, T.new}, ...].");
  public static final String SHARDS_FILE =
      KEYS.add("mapping.shards.file", LIST, "", MEDIUM)
          .doc(
              "JSON or HOCON files of SchemaToShardId or shardConfigs, which fill the session file's shard"
                  + " id columns. Several are merged.");
  public static final String DROP_TABLES =
      KEYS.add("mapping.drop.tables", LIST, "", LOW)
          .doc("Source tables whose events are left out.");
  public static final String DROP_COLUMNS =
      KEYS.add("mapping.drop.columns", LIST, "", LOW)
          .doc("Source columns that are left out, as table.column, or as column for every table.");

  static {
    KEYS.add(SourceType.KEY, LIST, "", LOW)
        .doc(
            "The types of source columns whose events do not carry one, as table.column:type."
                + " The types are "
                + String.join(", ", SourceType.shortNames())
                + ".");
  }

  private MappingSettings() {}

  /** Reads the files, and reports each problem on its key. */
  public static void validate(Validation validation) {
    check(
        validation,
        SESSION_FILE,
        path -> {
          if (SessionFile.read(path).hasShardColumns() && !validation.isGiven(SHARDS_FILE)) {
            validation.reject(
                SHARDS_FILE,
                "The session file has shard id columns. Name the file that gives each source"
                    + " database its shard id.");
          }
        });
    check(validation, OVERRIDES_FILE, Overrides::read);
    check(validation, TABLE_OVERRIDES, Overrides::parseTables);
    check(validation, COLUMN_OVERRIDES, Overrides::parseColumns);
    check(validation, SHARDS_FILE, paths -> new Shards(TextRules.split(paths)));
    check(validation, DROP_COLUMNS, columns -> droppedColumns(TextRules.split(columns)));
    check(validation, SourceType.KEY, types -> declaredTypes(TextRules.split(types)));
    if (validation.isGiven(OVERRIDES_FILE)
        && (validation.isGiven(TABLE_OVERRIDES) || validation.isGiven(COLUMN_OVERRIDES))) {
      validation.reject(
          OVERRIDES_FILE,
          "Give overrides in this file or in %s and %s, not in both."
              .formatted(TABLE_OVERRIDES, COLUMN_OVERRIDES));
    }
  }

  public static NameMapping read(AbstractConfig config) {
    String session = TextRules.optional(config, SESSION_FILE);
    String overrides = TextRules.optional(config, OVERRIDES_FILE);
    return new NameMapping(
        session.isEmpty() ? SessionFile.NONE : SessionFile.read(session),
        overrides.isEmpty()
            ? new Overrides(
                Overrides.parseTables(TextRules.optional(config, TABLE_OVERRIDES)),
                Overrides.parseColumns(TextRules.optional(config, COLUMN_OVERRIDES)),
                false)
            : Overrides.read(overrides),
        new Shards(list(config, SHARDS_FILE)),
        Set.copyOf(list(config, DROP_TABLES)),
        droppedColumns(list(config, DROP_COLUMNS)),
        declaredTypes(list(config, SourceType.KEY)));
  }

  private static List<String> list(AbstractConfig config, String key) {
    return TextRules.entries(config, key).stream().filter(item -> !item.isEmpty()).toList();
  }

  private static List<ColumnReference> droppedColumns(List<String> names) {
    return names.stream().map(ColumnReference::parseInAnyTable).toList();
  }

  private static Map<String, Map<String, SourceType>> declaredTypes(List<String> declarations) {
    Map<String, Map<String, SourceType>> types = new HashMap<>();
    for (String text : declarations) {
      int colon = text.lastIndexOf(':');
      SourceType type = colon < 0 ? null : SourceType.named(text.substring(colon + 1).strip());
      if (type == null) {
        throw new ConfigException(
            "%s names no type. Write table.column:type, with one of %s."
                .formatted(text, String.join(", ", SourceType.shortNames())));
      }
      ColumnReference name = ColumnReference.parse(text.substring(0, colon).strip());
      types.computeIfAbsent(name.table(), table -> new HashMap<>()).put(name.column(), type);
    }
    return types;
  }

  private static void check(Validation validation, String key, Consumer<String> reader) {
    try {
      if (validation.isGiven(key)) {
        reader.accept(validation.given(key));
      }
    } catch (ConfigException e) {
      validation.reject(key, String.valueOf(e.getMessage()));
    }
  }
}
