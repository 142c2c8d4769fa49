package dev.spanline.source.config;

import dev.spanline.common.config.TextRules;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What the connector's settings tell of the transforms that the worker applies to its records. */
public final class Transforms {
  private static final Pattern ROUTER = Pattern.compile(".*(Router|Routing|Topic)[^.]*");
  private static final Pattern KAFKAS_OWN =
      Pattern.compile("(org\\.apache\\.kafka\\.connect\\.transforms\\.)?[^.]+");

  private final Map<String, String> settings;
  private final List<String> aliases;

  Transforms(Map<String, String> settings) {
    this.settings = settings;
    this.aliases = TextRules.split(settings.getOrDefault("transforms", ""));
  }

  /** The transforms that have no predicate, and so get progress records too. */
  public List<String> unguarded() {
    return aliases.stream().filter(alias -> setting(alias, "predicate").isEmpty()).toList();
  }

  /**
   * The transform that is certain to drop a record with only these fields, or to fail on it. Only
   * the first that could change the record is judged, as later ones get what it makes.
   */
  public Optional<String> failingOn(Set<String> keyFields, Set<String> valueFields) {
    return aliases.stream()
        .filter(alias -> !isRouter(alias))
        .findFirst()
        .filter(unguarded()::contains)
        .filter(alias -> fails(alias, keyFields, valueFields));
  }

  boolean routeTopics() {
    return aliases.stream().anyMatch(this::isRouter);
  }

  boolean keepFields() {
    return aliases.stream().allMatch(this::isRouter);
  }

  private boolean fails(String alias, Set<String> keyFields, Set<String> valueFields) {
    String type = setting(alias, "type");
    return KAFKAS_OWN.matcher(type).matches()
        && switch (type.substring(type.lastIndexOf('.') + 1)) {
          case "Filter" -> true;
          case "ExtractField$Key" ->
              !keyFields.containsAll(TextRules.split(setting(alias, "field")));
          case "ExtractField$Value" ->
              !valueFields.containsAll(TextRules.split(setting(alias, "field")));
          case "ValueToKey" -> !valueFields.containsAll(TextRules.split(setting(alias, "fields")));
          default -> false;
        };
  }

  private boolean isRouter(String alias) {
    return ROUTER.matcher(setting(alias, "type")).matches();
  }

  private String setting(String alias, String name) {
    return settings.getOrDefault("transforms." + alias + "." + name, "");
  }
}
