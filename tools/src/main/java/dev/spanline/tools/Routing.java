package dev.spanline.tools;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a connector's transforms do to the names of topics. */
public record Routing(ConnectorFile file) {
  private static final Pattern KAFKAS = Pattern.compile("(.*\\.)?RegexRouter");
  private static final Pattern DEBEZIUMS =
      Pattern.compile("(.*\\.)?(ByLogicalTable|ToLogicalTopic)Router");

  /** The topic that a record has after the transforms. */
  public String route(String first) {
    String topic = first;
    for (String alias : file.list("transforms")) {
      if (isFollowed(alias) && applies(alias, topic)) {
        String keys = KAFKAS.matcher(setting(alias, "type")).matches() ? "" : "topic.";
        Matcher matcher = Pattern.compile(setting(alias, keys + "regex")).matcher(topic);
        topic =
            matcher.matches() ? matcher.replaceFirst(setting(alias, keys + "replacement")) : topic;
      }
    }
    return topic;
  }

  /** The transforms that do something else, or route by more than the topic. */
  public List<String> unfollowed() {
    return file.list("transforms").stream().filter(alias -> !isFollowed(alias)).toList();
  }

  private boolean isFollowed(String alias) {
    String type = setting(alias, "type");
    return (KAFKAS.matcher(type).matches() || DEBEZIUMS.matcher(type).matches())
        && (setting(alias, "predicate").isEmpty()
            || predicate(alias, "type").endsWith("TopicNameMatches"));
  }

  private boolean applies(String alias, String topic) {
    return setting(alias, "predicate").isEmpty()
        || topic.matches(predicate(alias, "pattern"))
            != Boolean.parseBoolean(setting(alias, "negate"));
  }

  private String setting(String alias, String name) {
    return file.get("transforms." + alias + "." + name);
  }

  private String predicate(String alias, String name) {
    return file.get("predicates." + setting(alias, "predicate") + "." + name);
  }
}
