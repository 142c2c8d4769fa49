package dev.spanline.datastream;

import dev.spanline.common.config.GcpSettings;
import dev.spanline.common.config.Validation;
import dev.spanline.datastream.bucket.Bucket;
import dev.spanline.datastream.bucket.PubSubLink;
import dev.spanline.datastream.config.FilesConfig;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;

/** Finds the mistakes in the connector's settings, each on the key that fixes it. */
final class FilesValidation {
  private FilesValidation() {}

  /** The checks that contact nothing. */
  static Validation ofSettings(Map<String, String> settings) {
    Validation validation = new Validation(FilesConfig.KEYS.definition(), settings);
    GcpSettings.validate(validation);
    validation.rejectSkippedRecords();
    if (validation.isGiven(FilesConfig.TOPIC)
        && validation.given(FilesConfig.TOPIC).equals(validation.given(FilesConfig.ERRORS_TOPIC))) {
      validation.reject(
          FilesConfig.ERRORS_TOPIC, "It must be another topic than that of the events.");
    }
    return validation;
  }

  static Validation withServices(Map<String, String> settings) {
    Validation validation = ofSettings(settings);
    validation.rejectMistypedKeys();
    if (validation.parse(FilesConfig.KEYS).isEmpty()) {
      return validation;
    }
    FilesConfig config = new FilesConfig(settings);
    Consumer<String> noRetry =
        failure -> {
          throw new ConnectException(failure);
        };
    validation.checkLive(
        FilesConfig.PATH, "Cloud Storage", () -> new Bucket(config, noRetry).check());
    PubSubLink pubSub = new PubSubLink(config);
    config
        .subscription()
        .ifPresent(
            name ->
                validation.checkLive(
                    FilesConfig.SUBSCRIPTION,
                    "Pub/Sub at " + pubSub.address(),
                    () ->
                        pubSub
                            .check(name)
                            .ifPresent(
                                problem -> validation.reject(FilesConfig.SUBSCRIPTION, problem))));
    return validation;
  }
}
