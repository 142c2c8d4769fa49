package dev.spanline.source;

import static dev.spanline.source.config.SourceConfig.DATA_BOOST;
import static dev.spanline.source.config.SourceConfig.END;
import static dev.spanline.source.config.SourceConfig.STALL_TIMEOUT;
import static dev.spanline.source.config.SourceConfig.START;

import com.google.cloud.spanner.DatabaseId;
import dev.spanline.common.config.Validation;
import dev.spanline.common.spanner.DatabaseCheck;
import dev.spanline.common.spanner.SpannerSettings;
import dev.spanline.source.config.Concealment;
import dev.spanline.source.config.SourceConfig;
import java.util.Map;
import java.util.function.Consumer;

/** Finds the mistakes in a source's settings, each on the key that fixes it. */
final class SourceValidation {

  private SourceValidation() {}

  /** The checks that contact nothing. */
  static Validation ofSettings(Map<String, String> settings) {
    Validation validation = new Validation(SourceConfig.KEYS.definition(), settings);
    boolean parses = validation.passed();
    SpannerSettings.validate(validation);
    Concealment.validate(validation);
    validation.rejectSkippedRecords();
    if (validation.given(DATA_BOOST).equalsIgnoreCase("true")
        && validation.given("exactly.once.support").equalsIgnoreCase("required")) {
      validation.reject(
          DATA_BOOST,
          "A read through Data Boost cannot be resumed at a row, so a crash can repeat snapshot rows. Turn snapshot.data.boost off, or set exactly.once.support=requested.");
    }
    if (parses) {
      SourceConfig config = new SourceConfig(settings);
      if (config.end() < config.start().orElse(0)) {
        validation.reject(END, END + " must not be before " + START + ".");
      }
      if (config.stallTimeout().compareTo(config.heartbeatInterval().multipliedBy(2)) < 0) {
        validation.reject(
            STALL_TIMEOUT,
            STALL_TIMEOUT + " must be at least twice " + SourceConfig.HEARTBEAT_INTERVAL + ".");
      }
    }
    return validation;
  }

  /** All checks; those against the database run if its address and credentials are in order. */
  static Validation withDatabase(Map<String, String> settings) {
    Validation validation = ofSettings(settings);
    validation.rejectMistypedKeys();
    boolean parses = new Validation(SourceConfig.KEYS.definition(), settings).passed();
    if (parses) {
      TransformChecks.validate(new SourceConfig(settings), validation);
    }
    Consumer<DatabaseCheck> checks =
        check -> {
          DatabaseId id = check.settings().database();
          if (check.exists(id, SpannerSettings.INSTANCE_ID, SpannerSettings.DATABASE_ID)
              && parses) {
            SourceConfig config = new SourceConfig(settings);
            if (config.dataBoost()) {
              check.permits(id, DATA_BOOST, "spanner.databases.useDataBoost");
            }
            StreamChecks.run(config, validation);
          }
        };
    validation
        .parse(SpannerSettings.KEYS)
        .map(SpannerSettings::new)
        .ifPresent(spanner -> DatabaseCheck.run(validation, spanner, spanner.addressKey(), checks));
    return validation;
  }
}
