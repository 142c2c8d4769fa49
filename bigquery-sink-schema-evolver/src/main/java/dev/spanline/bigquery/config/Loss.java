package dev.spanline.bigquery.config;

import java.util.Arrays;
import java.util.Locale;
import org.apache.kafka.common.config.ConfigDef.ValidList;

/** The ways in which BigQuery cannot hold a value as it is. */
public enum Loss {
  NULL_ELEMENTS("a NULL array element, which BigQuery cannot store"),
  NULL_ARRAYS("a NULL array, which BigQuery stores as an empty one"),
  NANOSECONDS("a time finer than the microseconds that BigQuery stores"),
  LONE_SURROGATES("text or a name with half of a surrogate pair, which UTF-8 cannot spell"),
  INFINITY("an infinite date or time, for which BigQuery gets its first or last");

  static final ValidList SETTINGS =
      ValidList.in(Arrays.stream(values()).map(Loss::setting).toArray(String[]::new));

  private final String description;

  Loss(String description) {
    this.description = description;
  }

  public String description() {
    return description;
  }

  /** Its name in the settings. */
  public String setting() {
    return name().toLowerCase(Locale.ROOT);
  }
}
