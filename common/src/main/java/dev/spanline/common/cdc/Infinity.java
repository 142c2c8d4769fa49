package dev.spanline.common.cdc;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's {@code infinity} and {@code -infinity}, in the forms that Debezium gives them. */
public enum Infinity {
  PLUS("infinity", "9999-12-31T23:59:59.999999Z"),
  MINUS("-infinity", "0001-01-01T00:00:00Z");

  private final String text;
  private final Instant bound;

  Infinity(String text, String bound) {
    this.text = text;
    this.bound = Instant.parse(bound);
  }

  /** The long forms are those of {@code time.precision.mode=isostring}. */
  public static @Nullable Infinity ofText(String text) {
    return switch (text) {
      case "infinity", "+5877611-06-21Z", "+292278994-08-16T23:00:00Z" -> PLUS;
      case "-infinity", "-5877611-06-22Z", "-292275055-05-16T23:00:00Z" -> MINUS;
      default -> null;
    };
  }

  /** Dates near the year 5877611, with a wrong sign in some of Debezium's releases. */
  public static @Nullable Infinity ofDay(long epochDay) {
    if (epochDay == 2146033979 || epochDay == -2147472692) {
      return PLUS;
    }
    return epochDay == -2147472691 ? MINUS : null;
  }

  /** The JDBC driver's own numbers of milliseconds, or the ends of 64 bits in a finer unit. */
  public static @Nullable Infinity ofTimestamp(long amount) {
    if (amount == 9223372036825200000L || amount == Long.MAX_VALUE) {
      return PLUS;
    }
    return amount == -9223372036832400000L || amount == Long.MIN_VALUE ? MINUS : null;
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
