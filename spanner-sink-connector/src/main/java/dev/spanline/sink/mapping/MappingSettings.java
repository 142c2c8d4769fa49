package dev.spanline.sink.mapping;

import static java.util.stream.Collectors.toMap;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import com.google.common.base.Splitter;
import dev.spanline.common.config.FilterCheck;
import dev.spanline.common.config.TextRules;
import dev.spanline.common.config.Validation;
import dev.spanline.sink.convert.SourceType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** The keys that say how the source's tables and columns map to the target's. */
public final class MappingSettings {
  public static final String SESSION_FILE = "mapping.session.file";
  public static final String OVERRIDES_FILE = "mapping.overrides.file";
  public static final String TABLE_OVERRIDES = "mapping.table.overrides";
  public static final String COLUMN_OVERRIDES = "mapping.column.overrides";
  public static final String SHARDS_FILE = "mapping.shards.file";
  public static final String DROP_TABLES = "mapping.drop.tables";
  public static final String DROP_COLUMNS = "mapping.drop.columns";

  private static final Splitter COMMAS = Splitter.on(',').trimResults().omitEmptyStrings();

  private MappingSettings() {}

  public static void define(ConfigDef definition) {
    FilterCheck.define(definition)
        .define(
            SESSION_FILE,
            STRING,
            "",
            MEDIUM,
            "A session file of the Spanner migration tool, at this path on every worker.")
        .define(
            OVERRIDES_FILE,
            STRING,
            "",
            MEDIUM,
            "A JSON file of renamedTables and renamedColumns, at this path on every worker.")
        .define(TABLE_OVERRIDES, STRING, "", MEDIUM, "New table names: [{Old, New}, ...].")
        .define(
            COLUMN_OVERRIDES,
            STRING,
            "",
            MEDIUM,
            "New column names, with the source table on both sides: [{T.old, T.new}, ...].")
        .define(
            SHARDS_FILE,
            LIST,
            "",
            MEDIUM,
            "JSON or HOCON files of SchemaToShardId or shardConfigs, which fill the session file's shard"
                + " id columns. Several are merged.")
        .define(DROP_TABLES, LIST, "", LOW, "Source tables whose events are left out.")
        .define(
            DROP_COLUMNS,
            LIST,
            "",
            LOW,
            "Source columns that are left out, as table.column, or as column for every table.")
        .define(
            SourceType.KEY,
            LIST,
            "",
            LOW,
            "The types of source columns whose events do not carry one, as table.column:type."
                + " The types are "
                + String.join(", ", SourceType.shortNames())
                + ".");
  }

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
    check(validation, SHARDS_FILE, paths -> new Shards(COMMAS.splitToList(paths)));
    check(validation, DROP_COLUMNS, columns -> droppedColumns(COMMAS.splitToList(columns)));
    check(validation, SourceType.KEY, types -> declaredTypes(COMMAS.splitToList(types)));
    if (validation.isGiven(OVERRIDES_FILE)
        && (validation.isGiven(TABLE_OVERRIDES) || validation.isGiven(COLUMN_OVERRIDES))) {
      validation.reject(
          OVERRIDES_FILE,
          "Give overrides in this file or in %s and %s, not in both."
              .formatted(TABLE_OVERRIDES, COLUMN_OVERRIDES));
    }
  }

  /** The mapping that is being validated, unless one of its keys has a problem. */
  public static Optional<NameMapping> read(Validation validation) {
    ConfigDef definition = new ConfigDef();
    define(definition);
    if (!validation.areUsable(definition.names().toArray(String[]::new))) {
      return Optional.empty();
    }
    Map<String, String> given =
        definition.names().stream()
            .filter(validation::isGiven)
            .collect(toMap(key -> key, validation::given));
    return Optional.of(read(new AbstractConfig(definition, given, false)));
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
