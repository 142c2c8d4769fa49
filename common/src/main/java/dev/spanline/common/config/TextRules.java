package dev.spanline.common.config;

import com.google.common.base.Splitter;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef.Validator;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** Rules for settings that hold text. Null and empty both mean "not set". */
public final class TextRules {
  public static final Validator REQUIRED = matching("(?s).+", "set to a value");
  public static final Validator HOST_AND_PORT =
      matching("|([\\w.-]+|\\[[0-9a-fA-F:]+]):\\d{1,5}", "host:port, with no scheme");

  public static final Validator PATTERNS =
      rule(TextRules::arePatterns, "regular expressions, separated by commas");

  public static final Validator TIMESTAMP =
      rule(TextRules::isTimestamp, "an RFC 3339 time, such as 2026-01-31T12:00:00Z");

  private TextRules() {}

  /** {@code description} completes the sentence "The key must be ...". */
  public static Validator matching(String regex, String description) {
    return rule(value -> Pattern.matches(regex, text(value)), description);
  }

  /** {@code accepts} is given the empty text for a key that is not set. */
  private static Validator rule(Predicate<Object> accepts, String description) {
    return new Rule(accepts, description);
  }

  /** The text of a string or password key; empty if it is not set. */
  public static String optional(AbstractConfig config, String key) {
    return text(config.values().get(key));
  }

  /** The entries of a list key; empty if it is not set. */
  public static List<String> entries(AbstractConfig config, String key) {
    List<String> entries = config.getList(key);
    return entries == null ? List.of() : entries;
  }

  /** The stripped text of a setting that no ConfigDef has parsed; empty if it is not set. */
  public static String given(Map<String, String> settings, String key) {
    String text = settings.get(key);
    return text == null ? "" : text.strip();
  }

  /** The entries between commas, trimmed and without the empty ones. */
  public static List<String> split(String text) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text);
  }

  private static boolean isTimestamp(Object value) {
    try {
      return value.equals("") || Instant.parse(value.toString()).isAfter(Instant.ofEpochSecond(1));
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  private static boolean arePatterns(Object value) {
    try {
      return !(value instanceof List<?> entries)
          || entries.stream()
              .allMatch(text -> !Pattern.compile(text.toString()).pattern().isEmpty());
    } catch (PatternSyntaxException e) {
      return false;
    }
  }

  private static String text(@Nullable Object value) {
    if (value instanceof Password password) {
      return password.value().strip();
    }
    return value == null ? "" : value.toString();
  }

  private record Rule(Predicate<Object> accepts, String description) implements Validator {
    @Override
    public void ensureValid(String key, @Nullable Object value) {
      if (!accepts.test(value == null ? "" : value)) {
        throw new ConfigException(key + " must be " + description + ".");
      }
    }

    @Override
    public String toString() {
      return description;
    }
  }
}
