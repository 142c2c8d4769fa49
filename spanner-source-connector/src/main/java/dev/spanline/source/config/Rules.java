package dev.spanline.source.config;

import dev.spanline.source.time.Nanos;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.kafka.common.config.ConfigDef.Validator;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** What single settings of the source must look like. */
final class Rules {
  /** The name becomes part of a function's name in SQL, where it cannot be bound. */
  static final Validator STREAM_NAME =
      new Rule("a name of letters, digits and underscores", true, v -> matches(v, "[A-Za-z]\\w*"));

  static final Validator TOPIC_PREFIX =
      new Rule(
          "up to 100 letters, digits, dots, dashes and underscores",
          true,
          value -> matches(value, "[\\w.-]{1,100}"));
  static final Validator TIMESTAMP =
      new Rule("an RFC 3339 time, such as 2026-01-31T12:00:00Z", false, Rules::isTimestamp);
  static final Validator PATTERNS =
      new Rule("regular expressions, separated by commas", false, Rules::arePatterns);

  private Rules() {}

  private static boolean matches(Object value, String regex) {
    return value.toString().matches(regex);
  }

  private static boolean isTimestamp(Object value) {
    try {
      return value.equals("") || Nanos.parse(value.toString()) > Nanos.PER_SECOND;
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  private static boolean arePatterns(Object value) {
    try {
      return ((List<?>) value)
          .stream().allMatch(text -> !Pattern.compile(text.toString()).pattern().isEmpty());
    } catch (PatternSyntaxException e) {
      return false;
    }
  }

  private record Rule(String description, boolean required, Predicate<Object> accepts)
      implements Validator {
    @Override
    public void ensureValid(String key, @Nullable Object value) {
      if (value == null ? required : !accepts.test(value)) {
        throw new ConfigException(key + " must be " + description + ".");
      }
    }

    @Override
    public String toString() {
      return description;
    }
  }
}
