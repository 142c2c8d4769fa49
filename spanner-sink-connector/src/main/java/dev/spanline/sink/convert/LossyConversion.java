package dev.spanline.sink.convert;

import com.google.common.base.Ascii;
import java.util.Set;

/** A way of losing detail, which is refused unless the user allows it. */
public enum LossyConversion {
  /** Rounds half-up to NUMERIC's nine decimals. */
  NUMERIC,
  /** Takes the nearest FLOAT32 or FLOAT64. */
  FLOAT,
  /** Rounds the numbers inside a JSON value to FLOAT64. */
  JSON,
  /** Takes the UTC date of a timestamp. */
  DATE,
  /** Reads any integer other than zero as true. */
  BOOL,
  /** Takes the first or last date or time for PostgreSQL's infinities. */
  INFINITY;

  public static final String KEY = "lossy.conversions";

  public String setting() {
    return Ascii.toLowerCase(name());
  }

  void require(Set<LossyConversion> allowed, String problem) {
    if (!allowed.contains(this)) {
      throw new Refusal(
          problem,
          "Change the column's type, or add %s to %s to accept the loss."
              .formatted(setting(), KEY));
    }
  }
}
