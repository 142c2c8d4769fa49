package dev.spanline.source.config;

import dev.spanline.common.change.TableSchemas.CapturedColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Explains a column name that an Avro converter would fail on, since the converter's own error
 * names neither the table nor a remedy.
 */
public final class AvroNameCheck {
  private static final Logger LOG = LoggerFactory.getLogger(AvroNameCheck.class);

  /** Avro's Java library takes the letters of any script, although its specification does not. */
  private static final Pattern ACCEPTED = Pattern.compile("[\\p{L}_][\\p{L}\\p{Nd}_]*");

  private final Map<String, String> settings;
  private final boolean adjusted;

  public AvroNameCheck(SourceConfig config) {
    this.settings = config.givenSettings();
    this.adjusted = config.fieldNames() == FieldNames.AVRO;
  }

  /** Whether the settings show that a converter gets every column's name as it is, for Avro. */
  public boolean isStrict() {
    return isStrict("value.converter");
  }

  public static boolean accepts(String column) {
    return ACCEPTED.matcher(column).matches();
  }

  /**
   * Why these published columns cannot be converted. If that depends on the worker's converter or
   * on what a transform does, it is only logged.
   */
  public Optional<String> problem(String table, List<CapturedColumn> columns) {
    for (CapturedColumn column : adjusted ? List.<CapturedColumn>of() : columns) {
      if (accepts(column.name())) {
        continue;
      }
      String problem =
          "Column \"%s\" of table \"%s\" has a name that Avro does not allow. Set %s=avro."
              .formatted(column.name(), table, SourceConfig.FIELD_NAMES);
      if (isStrict() || (column.isKey() && isStrict("key.converter"))) {
        return Optional.of(problem);
      }
      if (given("value.converter").isEmpty() || isAvro("value.converter")) {
        LOG.warn("If the task fails in an Avro converter, this is why: {}", problem);
      }
    }
    return Optional.empty();
  }

  private boolean isStrict(String converter) {
    return !adjusted
        && isAvro(converter)
        && !given(converter + ".scrub.invalid.names").equalsIgnoreCase("true")
        && new Transforms(settings).keepFields();
  }

  private boolean isAvro(String converter) {
    return given(converter).endsWith("AvroConverter");
  }

  private String given(String key) {
    return settings.getOrDefault(key, "");
  }
}
