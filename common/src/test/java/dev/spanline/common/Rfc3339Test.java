package dev.spanline.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class Rfc3339Test {
  @Property(seed = "2")
  void timestampsAreReadAsTheJdkReadsThemEvenWhenDamaged(
      @ForAll @LongRange(min = -62_135_596_800L, max = 253_402_300_799L) long seconds,
      @ForAll @IntRange(max = 999_999_999) int nanos,
      @ForAll @IntRange(min = 19, max = 29) int length,
      @ForAll @IntRange(max = 60) int damagedAt,
      @ForAll @IntRange(max = 15) int damage) {
    String full = Instant.ofEpochSecond(seconds).toString().replace("Z", ".%09d".formatted(nanos));
    StringBuilder text = new StringBuilder(full.substring(0, length) + "Z");
    if (damagedAt < text.length()) {
      text.setCharAt(damagedAt, "0123456789-:.TZ ".charAt(damage));
    }

    assertThat(outcome(() -> Rfc3339.parse(text.toString())))
        .isEqualTo(outcome(() -> OffsetDateTime.parse(text).toInstant()));
  }

  @Property(seed = "3")
  void datesAreReadAsTheJdkReadsThemEvenWhenDamaged(
      @ForAll @LongRange(min = -800_000, max = 3_000_000) long day,
      @ForAll @IntRange(max = 20) int damagedAt,
      @ForAll @IntRange(max = 12) int damage) {
    StringBuilder text = new StringBuilder(LocalDate.ofEpochDay(day).toString());
    if (damagedAt < text.length()) {
      text.setCharAt(damagedAt, "0123456789-+ ".charAt(damage));
    }

    assertThat(outcome(() -> Rfc3339.parseDate(text.toString())))
        .isEqualTo(outcome(() -> LocalDate.parse(text)));
  }

  private static Object outcome(Supplier<?> parse) {
    try {
      return parse.get();
    } catch (DateTimeException e) {
      return "refused";
    }
  }
}
