package dev.spanline.common.config;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigValue;

/** Collects every problem of a connector's settings, each on the key that fixes it. */
public final class Validation {
  /** Well inside the 90 seconds after which Connect gives up on a REST request. */
  private static final Duration LIVE_CHECK_LIMIT = Duration.ofSeconds(20);

  private final Set<String> knownKeys;
  private final Map<String, String> settings;
  private final Map<String, ConfigValue> values;

  /** Starts with the problems that the definition finds in single keys. */
  public Validation(ConfigDef definition, Map<String, String> settings) {
    this.knownKeys = definition.names();
    this.settings = settings;
    this.values = new LinkedHashMap<>(definition.validateAll(settings));
  }

  /** The text given for any key, Connect's own included; empty if there is none. */
  public String given(String key) {
    return TextRules.given(settings, key);
  }

  public boolean isGiven(String key) {
    return !given(key).isEmpty();
  }

  /** Records a problem; the message says what is wrong and what to do. */
  public synchronized void reject(String key, String message) {
    values.computeIfAbsent(key, ConfigValue::new).addErrorMessage(message);
  }

  /**
   * Rejects unknown keys that look like this connector's. For {@code validate}, not {@code start}.
   */
  public void rejectMistypedKeys() {
    for (String key : settings.keySet()) {
      MistypedKeys.meant(key, knownKeys)
          .ifPresent(meant -> reject(key, "There is no such setting. Did you mean " + meant + "?"));
    }
  }

  /** For a source, which has no dead-letter topic. */
  public void rejectSkippedRecords() {
    String key = "errors.tolerance";
    if (given(key).equalsIgnoreCase("all")) {
      reject(
          key,
          "With errors.tolerance=all the worker skips changes that it cannot convert or send, and they are lost. Set it to none.");
    }
  }

  /** Whether none of these keys has a problem so far, so that a check that needs them can run. */
  public synchronized boolean areUsable(String... keys) {
    return Arrays.stream(keys)
        .map(values::get)
        .allMatch(value -> value == null || value.errorMessages().isEmpty());
  }

  /** The settings of a group of keys, unless one of them has a problem. */
  public Optional<AbstractConfig> parse(Keys keys) {
    ConfigDef definition = keys.definition();
    Map<String, String> given =
        Maps.toMap(Sets.filter(definition.names(), this::isGiven), this::given);
    return areUsable(definition.names().toArray(String[]::new))
        ? Optional.of(new AbstractConfig(definition, given, false))
        : Optional.empty();
  }

  /**
   * Runs a check that calls a service, and reports on {@code key} if it throws or takes too long.
   * The check reports what it finds through {@link #reject}.
   */
  public void checkLive(String key, String service, Runnable check) {
    checkLive(key, service, LIVE_CHECK_LIMIT, check);
  }

  void checkLive(String key, String service, Duration limit, Runnable check) {
    FutureTask<Boolean> running = new FutureTask<>(check, true);
    Thread thread = new Thread(running, "spanline-validation");
    thread.setDaemon(true);
    thread.start();
    try {
      running.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      reject(key, "%s could not be checked: %s".formatted(service, cause.getMessage()));
    } catch (TimeoutException e) {
      reject(
          key,
          "%s did not answer within %d seconds. Check its address and the worker's network."
              .formatted(service, limit.toSeconds()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      reject(key, "The check of " + service + " was interrupted. Try again.");
    } finally {
      running.cancel(true);
    }
  }

  public boolean passed() {
    return problems().isEmpty();
  }

  /**
   * The answer for {@code Connector.validate}. Each message names its key, because Connect shows
   * only the messages when it refuses to create a connector.
   */
  public synchronized Config result() {
    for (ConfigValue value : values.values()) {
      value
          .errorMessages()
          .replaceAll(text -> text.contains(value.name()) ? text : value.name() + ": " + text);
    }
    return new Config(List.copyOf(values.values()));
  }

  /** For {@code start}, which a worker can reach without having validated. */
  public void throwIfFailed() {
    if (!passed()) {
      throw new ConfigException(String.join(" ", problems()));
    }
  }

  private synchronized List<String> problems() {
    return values.values().stream()
        .flatMap(value -> value.errorMessages().stream().map(text -> value.name() + ": " + text))
        .toList();
  }
}
