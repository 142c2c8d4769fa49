package dev.spanline.common.change;

import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Reads a Connect schema's parameters, whose map is null when there are none. */
public final class SchemaParameters {
  static final String PRECISION = "connect.decimal.precision";

  /** What Confluent's converter says when the producer gave no precision. */
  private static final String UNKNOWN_PRECISION = "64";

  private SchemaParameters() {}

  public static @Nullable String get(Schema schema, String name) {
    Map<String, String> parameters = schema.parameters();
    return parameters == null ? null : parameters.get(name);
  }

  public static String get(Schema schema, String name, String absent) {
    return Objects.requireNonNullElse(get(schema, name), absent);
  }

  /** Empty if the decimal's producer declared none. */
  public static OptionalInt precision(Schema decimal) {
    String precision = get(decimal, PRECISION, UNKNOWN_PRECISION);
    return precision.equals(UNKNOWN_PRECISION)
        ? OptionalInt.empty()
        : OptionalInt.of(Integer.parseInt(precision));
  }
}
