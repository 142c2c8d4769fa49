package dev.spanline.source.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Names each table's topic, and finds tables whose topics Kafka could not keep apart. */
public record TopicNames(String prefix, boolean routed) {
  private static final Pattern ILLEGAL = Pattern.compile("[^\\w.-]");
  private static final int MAX_LENGTH = 249;

  /** {@code routed} says that a transform renames topics, so that Kafka never sees these names. */
  public String of(String table) {
    String topic = prefix + "." + ILLEGAL.matcher(table).replaceAll("_");
    if (topic.length() <= MAX_LENGTH) {
      return topic;
    }
    String suffix = FieldNames.suffixOf(table);
    return topic.substring(0, MAX_LENGTH - suffix.length()) + suffix;
  }

  /** A message for each of the tables whose topic collides with that of an earlier one. */
  public List<String> collisions(Collection<String> tables) {
    Map<String, String> owners = new HashMap<>();
    List<String> collisions = new ArrayList<>();
    for (String table : new TreeSet<>(tables)) {
      String owner = owners.putIfAbsent(routed ? of(table) : of(table).replace('.', '_'), table);
      if (owner != null) {
        collisions.add(describe(owner, table));
      }
    }
    return collisions;
  }

  private String describe(String one, String other) {
    String clash =
        of(one).equals(of(other))
            ? "would share the topic " + of(one)
            : "would get the topics %s and %s, which collide because Kafka takes '.' and '_' for the same"
                .formatted(of(one), of(other));
    return "Tables \"%s\" and \"%s\" %s. Add '%s' or '%s' to %s; a second connector with another %s can publish that table."
        .formatted(
            one,
            other,
            clash,
            NameList.entryFor(one),
            NameList.entryFor(other),
            SourceConfig.TABLE_EXCLUDE,
            SourceConfig.TOPIC_PREFIX);
  }
}
