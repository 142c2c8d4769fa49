package dev.spanline.sink.convert;

import com.google.cloud.Date;
import com.google.cloud.Timestamp;
import dev.spanline.common.cdc.Infinity;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates, instants, and the text of the time types that Spanner lacks. */
public final class Times {
  private static final long NANOS_PER_SECOND = 1_000_000_000L;
  private static final long SECONDS_PER_DAY = 86_400;

  private static final Instant FIRST = Infinity.MINUS.bound();
  private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999999999Z");

  // Several times faster than a DateTimeFormatter with as many optional sections.
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          "(\\d{4})-(\\d\\d)-(\\d\\d)"
              + "(?:[Tt ](\\d\\d):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9})0*)?)?"
              + " ?(?:UTC|([+-]\\d\\d(?::?\\d\\d){0,2}))?)?[Zz]?");

  private Times() {}

  /** ISO 8601, also with a space for the T; UTC unless it has an offset. Null for other text. */
  public static @Nullable Instant parse(String text) {
    Matcher parts = TIMESTAMP.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    try {
      int nanos = part(parts, text, 7);
      for (int digits = parts.end(7) - parts.start(7); digits < 9; digits++) {
        nanos *= 10;
      }
      String offset = parts.group(8);
      return LocalDate.of(part(parts, text, 1), part(parts, text, 2), part(parts, text, 3))
          .atTime(part(parts, text, 4), part(parts, text, 5), part(parts, text, 6), nanos)
          .toInstant(offset == null ? ZoneOffset.UTC : ZoneOffset.of(offset));
    } catch (DateTimeException e) {
      return null;
    }
  }

  static Timestamp timestamp(Object value, Set<LossyConversion> allowed) {
    Infinity infinity = infinity(value, allowed);
    Instant instant = infinity == null ? instant(value) : infinity.bound();
    return Timestamp.ofTimeSecondsAndNanos(instant.getEpochSecond(), instant.getNano());
  }

  static Date date(Object value, Set<LossyConversion> allowed) {
    Infinity infinity = infinity(value, allowed);
    Instant instant = instant(infinity == null ? value : infinity.boundDate());
    if (instant.getNano() != 0 || instant.getEpochSecond() % SECONDS_PER_DAY != 0) {
      LossyConversion.DATE.require(allowed, "has a time of day other than midnight UTC");
    }
    LocalDate date = LocalDate.ofInstant(instant, ZoneOffset.UTC);
    return Date.fromYearMonthDay(date.getYear(), date.getMonthValue(), date.getDayOfMonth());
  }

  /** An Instant, or the text of PostgreSQL's infinities. */
  static Object sinceEpoch(long amount, ChronoUnit unit) {
    Infinity infinity = Infinity.ofTimestamp(amount);
    return infinity == null ? Instant.EPOCH.plus(amount, unit) : infinity.toString();
  }

  /** A LocalDate, or the text of PostgreSQL's infinities. */
  static Object day(long epochDay) {
    Infinity infinity = Infinity.ofDay(epochDay);
    return infinity == null ? LocalDate.ofEpochDay(epochDay) : infinity.toString();
  }

  static String text(Instant instant) {
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(instant.atOffset(ZoneOffset.UTC));
  }

  /** As MySQL prints a TIME, which can be negative and exceed a day: {@code -838:59:59}. */
  static String clock(long amount, ChronoUnit unit) {
    Duration time = Duration.of(amount, unit).abs();
    String whole =
        String.format(
            Locale.ROOT,
            "%s%02d:%02d:%02d",
            amount < 0 ? "-" : "",
            time.toHours(),
            time.toMinutesPart(),
            time.toSecondsPart());
    int nanos = time.toNanosPart();
    String digits = Long.toString(NANOS_PER_SECOND + nanos).substring(1);
    return nanos == 0 ? whole : whole + "." + digits.substring(0, nanos % 1000 == 0 ? 6 : 9);
  }

  static String timeWithOffset(long micros, long offsetMillis) {
    Duration time = Duration.of(micros, ChronoUnit.MICROS);
    // PostgreSQL's day includes 24:00:00, and LocalTime's does not.
    String local =
        time.equals(Duration.ofDays(1))
            ? "24:00:00"
            : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(time.toNanos()));
    return local + ZoneOffset.ofTotalSeconds(Math.toIntExact(offsetMillis / 1000));
  }

  /** ISO 8601, with 24 hours to the day: {@code P1Y2M3DT4H5M6.789S}. */
  static String interval(long months, long hours, long micros) {
    Duration time = Duration.ofHours(hours).plus(micros, ChronoUnit.MICROS);
    long days = time.toHours() / 24;
    Period date = Period.of(0, Math.toIntExact(months), Math.toIntExact(days)).normalized();
    Duration rest = time.minusDays(days);
    if (date.isZero()) {
      return rest.toString();
    }
    return rest.isZero() ? date.toString() : date + rest.toString().substring(1);
  }

  private static @Nullable Infinity infinity(Object value, Set<LossyConversion> allowed) {
    Infinity infinity = value instanceof String text ? Infinity.ofText(text) : null;
    if (infinity != null) {
      LossyConversion.INFINITY.require(allowed, "is infinite");
    }
    return infinity;
  }

  private static Instant instant(Object value) {
    if (value instanceof Number) {
      throw SourceType.undeclared("is a number, and its unit of time is not known");
    }
    Object read = value instanceof String text ? parse(text) : value;
    if (read instanceof LocalDate date) {
      read = date.atStartOfDay().toInstant(ZoneOffset.UTC);
    }
    if (!(read instanceof Instant instant) || instant.isBefore(FIRST) || instant.isAfter(LAST)) {
      throw new Refusal("is not an ISO 8601 date or timestamp within the years 1 to 9999");
    }
    return instant;
  }

  private static int part(Matcher parts, String text, int group) {
    return parts.start(group) < 0
        ? 0
        : Integer.parseInt(text, parts.start(group), parts.end(group), 10);
  }
}
