package dev.spanline.common.config;

import com.google.common.primitives.Longs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns of settings under which a short outage of the schema registry stops a source, or makes dead
 * letters of a sink's good records.
 *
 * <p>Two settings are needed. Connect retries for {@code errors.retry.timeout}, but only what the
 * converter marks as retriable, and Confluent's converters do not mark a refused connection. That
 * is retried only inside the converter, {@code max.retries} times.
 */
public record RegistryRetries(Map<String, String> settings) {
  private static final Logger LOG = LoggerFactory.getLogger(RegistryRetries.class);
  private static final Duration SHORT_OUTAGE = Duration.ofMinutes(2);
  private static final String RETRY_TIMEOUT = "errors.retry.timeout";
  private static final List<String> SIDES = List.of("key.converter", "value.converter");

  public static void warn(Map<String, String> settings) {
    List<String> remedies = missingFrom(settings);
    if (!remedies.isEmpty()) {
      LOG.warn(
          "An outage of the schema registry of {} minutes would stop this task or make dead letters"
              + " of good records. Set {}.",
          SHORT_OUTAGE.toMinutes(),
          String.join(", ", remedies));
    }
  }

  /** The settings to add. A converter that only the worker's own settings name cannot be judged. */
  public static List<String> missingFrom(Map<String, String> settings) {
    return new RegistryRetries(settings).missing();
  }

  private List<String> missing() {
    List<String> remedies = new ArrayList<>();
    for (String side : SIDES) {
      if (settings.containsKey(side + ".schema.registry.url")
          && ownRetryMillis(side) < SHORT_OUTAGE.toMillis()) {
        remedies.add(side + ".max.retries=30");
      }
    }
    boolean usesRegistry =
        settings.keySet().stream().anyMatch(key -> key.matches("\\w+\\.converter\\..*registry.*"));
    long timeout = number(RETRY_TIMEOUT, 0);
    if (usesRegistry && timeout >= 0 && timeout < SHORT_OUTAGE.toMillis()) {
      remedies.add(RETRY_TIMEOUT + "=300000");
    }
    return remedies;
  }

  /** Confluent's client waits a random part of a ceiling that doubles: half of it on average. */
  private long ownRetryMillis(String side) {
    long longest = number(side + ".retries.max.wait.ms", 20_000);
    long ceiling = Math.min(number(side + ".retries.wait.ms", 1_000), longest);
    long retries = number(side + ".max.retries", 3);
    long total = 0;
    for (; retries > 0 && ceiling > 0 && ceiling < longest; retries--) {
      total += ceiling / 2;
      ceiling = Math.min(2 * ceiling, longest);
    }
    return total + retries * ceiling / 2;
  }

  private long number(String key, long otherwise) {
    String text = Objects.requireNonNullElse(settings.get(key), "");
    return Objects.requireNonNullElse(Longs.tryParse(text.strip()), otherwise);
  }
}
