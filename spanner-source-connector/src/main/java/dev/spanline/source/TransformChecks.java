package dev.spanline.source;

import static java.util.stream.Collectors.toSet;

import dev.spanline.common.config.Validation;
import dev.spanline.source.config.SourceConfig;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the transforms that would get progress records, which they are not written for. */
final class TransformChecks {
  private static final Logger LOG = LoggerFactory.getLogger(TransformChecks.class);

  private TransformChecks() {}

  /** Refuses a transform that is certain to fail on progress records, or to drop them. */
  static void validate(SourceConfig config, Validation validation) {
    config
        .transforms()
        .failingOn(fieldsOf(ProgressReporter.KEY), fieldsOf(ProgressReporter.VALUE))
        .ifPresent(
            alias ->
                validation.reject(
                    "transforms." + alias + ".predicate",
                    "Transform %s would stop the task at its first progress record. %s"
                        .formatted(alias, explain(config, alias))));
  }

  /** The worker's own error does not say which record a transform has failed on. */
  static void warn(SourceConfig config) {
    for (String alias : config.transforms().unguarded()) {
      LOG.warn(
          "Transform {} also gets progress records, and stops the task if it fails on one. {}",
          alias,
          explain(config, alias));
    }
  }

  private static String explain(SourceConfig config, String alias) {
    return "Those records go to topic %s, carry the connector's offsets and have no table's fields. Keep the transform away from them with predicates=progress, predicates.progress.type=org.apache.kafka.connect.transforms.predicates.TopicNameMatches, predicates.progress.pattern=__spanline-progress.*, transforms.%s.predicate=progress and transforms.%s.negate=true."
        .formatted(config.progressTopic(), alias, alias);
  }

  private static Set<String> fieldsOf(Schema struct) {
    return struct.fields().stream().map(Field::name).collect(toSet());
  }
}
