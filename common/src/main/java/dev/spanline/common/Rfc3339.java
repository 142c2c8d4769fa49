package dev.spanline.common;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;

/** Reads timestamps and dates; in the forms that Spanner uses, many times faster than the JDK. */
public final class Rfc3339 {
  private static final String LAYOUT = "0000-00-00T00:00:00.000000000";
  private static final int DATE_END = 10;
  private static final int SECONDS_END = 19;

  private Rfc3339() {}

  public static Instant parse(String text) {
    int end = text.length() - 1;
    if (!isPlainUtc(text, end)) {
      return OffsetDateTime.parse(text).toInstant();
    }
    int nanos = 0;
    for (int i = SECONDS_END + 1; i < LAYOUT.length(); i++) {
      nanos = nanos * 10 + (i < end ? text.charAt(i) - '0' : 0);
    }
    LocalTime time = LocalTime.of(digits(text, 11, 13), digits(text, 14, 16), digits(text, 17, 19));
    return Instant.ofEpochSecond(date(text).toEpochSecond(time, ZoneOffset.UTC), nanos);
  }

  public static LocalDate parseDate(String text) {
    return text.length() == DATE_END && followsLayout(text, DATE_END)
        ? date(text)
        : LocalDate.parse(text);
  }

  private static LocalDate date(String text) {
    return LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10));
  }

  private static boolean isPlainUtc(String text, int end) {
    return end >= SECONDS_END
        && end <= LAYOUT.length()
        && text.charAt(end) == 'Z'
        && followsLayout(text, end);
  }

  private static boolean followsLayout(String text, int end) {
    for (int i = 0; i < end; i++) {
      char expected = LAYOUT.charAt(i);
      char actual = text.charAt(i);
      if (expected == '0' ? actual < '0' || actual > '9' : actual != expected) {
        return false;
      }
    }
    return true;
  }

  private static int digits(String text, int start, int end) {
    int value = 0;
    for (int i = start; i < end; i++) {
      value = value * 10 + text.charAt(i) - '0';
    }
    return value;
  }
}
