package dev.spanline.it.cloud;

import dev.spanline.sandbox.stack.GoogleCloud;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/**
 * What the user has told {@code -Pcloud}; {@code docs/contributing/cloud-tests.md} lists the
 * settings.
 */
public record CloudSettings(Properties properties, Map<String, String> variables) {
  /** Only the profile sets this, so a project alone sends no other build to Google Cloud. */
  public static final boolean ACTIVE = Boolean.getBoolean("spanline.cloud");

  public static final CloudSettings GIVEN =
      new CloudSettings(System.getProperties(), System.getenv());

  private static final String PREFIX = "spanline.cloud.";

  /** Empty for the local stack. Fails unless exactly one target is chosen. */
  public Optional<GoogleCloud> target() {
    boolean local = find("local").map(Boolean::parseBoolean).orElse(false);
    Optional<String> project = find("project");
    Optional<String> instance = find("instance");
    if (project.isPresent() == local || instance.isPresent() == local) {
      throw new IllegalStateException(
          "Set -Dspanline.cloud.project and -Dspanline.cloud.instance, or only -Dspanline.cloud.local.");
    }
    if (!local && variables.containsKey("SPANNER_EMULATOR_HOST")) {
      throw new IllegalStateException(
          "Unset SPANNER_EMULATOR_HOST, or Google's client uses the emulator instead of the project.");
    }
    return project.map(
        id -> new GoogleCloud(id, instance.orElseThrow(), find("location").orElse("US")));
  }

  Optional<String> find(String name) {
    return Optional.ofNullable(properties.getProperty(PREFIX + name))
        .filter(value -> !value.isBlank());
  }

  /** Ends the probe as not run if the setting is missing. */
  String require(String name, String meaning) {
    return find(name)
        .orElseThrow(() -> Unsettled.notRun("needs " + meaning + ": set -D" + PREFIX + name));
  }
}
