package dev.spanline.source.config;

import dev.spanline.common.config.TextRules;
import org.apache.kafka.common.config.ConfigDef.Validator;

/** What single settings of the source must look like. */
final class Rules {
  /** The name becomes part of a function's name in SQL, where it cannot be bound. */
  static final Validator STREAM_NAME =
      TextRules.matching("[A-Za-z]\\w*", "a name of letters, digits and underscores");

  static final Validator TOPIC_PREFIX =
      TextRules.matching(
          "[\\w.-]{1,100}", "up to 100 letters, digits, dots, dashes and underscores");

  private Rules() {}
}
