package dev.spanline.common.cdc;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's {@code infinity} and {@code -infinity}, in the forms that Debezium gives them. */
public enum Infinity {
  PLUS(
      "infinity",
      9223372036825200000L,
      LocalDate.of(-5877611, 6, 21),
      "9999-12-31T23:59:59.999999Z"),
  MINUS("-infinity", -9223372036832400000L, LocalDate.of(-5877611, 6, 22), "0001-01-01T00:00:00Z");

  private static final Infinity[] BOTH = values();

  private final String text;
  private final long micros;
  private final long day;
  private final Instant bound;

  Infinity(String text, long micros, LocalDate date, String bound) {
    this.text = text;
    this.micros = micros;
    this.day = date.toEpochDay();
    this.bound = Instant.parse(bound);
  }

  public static @Nullable Infinity ofText(String text) {
    return text.equals(PLUS.text) ? PLUS : text.equals(MINUS.text) ? MINUS : null;
  }

  /** Debezium's count of days overflows 32 bits, so both are dates in the far past. */
  public static @Nullable Infinity ofDay(long epochDay) {
    return epochDay == PLUS.day ? PLUS : epochDay == MINUS.day ? MINUS : null;
  }

  /** Whatever the column's unit, it is the JDBC driver's own number, or a thousandth of that. */
  public static @Nullable Infinity ofTimestamp(long amount) {
    for (Infinity one : BOTH) {
      if (amount == one.micros || amount == one.micros / 1000) {
        return one;
      }
    }
    return null;
  }

  /** The nearest time that both Spanner and BigQuery can store. */
  public Instant bound() {
    return bound;
  }

  public LocalDate boundDate() {
    return LocalDate.ofInstant(bound, ZoneOffset.UTC);
  }

  @Override
  public String toString() {
    return text;
  }
}
