package dev.spanline.common.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;

import java.util.Collection;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports an entry of a table or column list that matches nothing. Such an entry is usually a typo,
 * and in a list that excludes it lets through what was meant to be kept out.
 */
public final class FilterCheck {
  public static final Keys KEYS = new Keys();

  public static final String STRICT =
      KEYS.add("filters.strict", BOOLEAN, false, MEDIUM)
          .doc(
              "Whether validation refuses an entry of a table or column list that matches nothing,"
                  + " wherever the names can be known. Otherwise such an entry gets a warning in the log.");

  private static final Logger LOG = LoggerFactory.getLogger(FilterCheck.class);
  private static final int SUGGESTIONS = 3;

  private FilterCheck() {}

  /** For validation: refuses the entry under {@code filters.strict}, and otherwise warns. */
  public static void report(
      Validation validation, String key, String entry, Collection<String> known) {
    if (validation.given(STRICT).equalsIgnoreCase("true")) {
      validation.reject(
          key,
          describe(entry, known)
              + " Correct or remove it; if its table or column is still to come, set "
              + STRICT
              + "=false.");
    } else {
      warn(key, entry, known);
    }
  }

  /** For a running task. */
  public static void warn(String key, String entry, Collection<String> known) {
    LOG.warn("{}: {}", key, describe(entry, known));
  }

  private static String describe(String entry, Collection<String> known) {
    List<String> nearest = Spelling.nearest(entry, known, SUGGESTIONS);
    return "The entry '%s' matches nothing.".formatted(entry)
        + (nearest.isEmpty() ? "" : " The nearest names are " + String.join(", ", nearest) + ".");
  }
}
