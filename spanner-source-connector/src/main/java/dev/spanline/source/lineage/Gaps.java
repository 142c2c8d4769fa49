package dev.spanline.source.lineage;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.spanline.source.lineage.ResumePoint.Mark;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The records of one transaction that lie below its mark and are not published. Most belong to
 * other partitions and never come, but Spanner does not promise to send the rest in sequence order.
 *
 * <p>After the whole records 0 and 4, and step 3 of record 2, the text is {@code 1-1 2:3-3}. It is
 * an immutable list with the highest gap first, so that the offsets of many records share it.
 */
public final class Gaps {
  static final Gaps NONE = new Gaps(new Gap(-1, -1, -1), null);

  private static final Pattern TEXT = Pattern.compile("(\\d+)(?::(\\d+))?-(\\d+)");

  /** The records {@code first} to {@code last}, less the first one's steps up to {@code step}. */
  private record Gap(long first, int step, long last) {
    @Override
    public String toString() {
      return first + (step < 0 ? "" : ":" + step) + "-" + last;
    }
  }

  private final Gap highest;
  private final @Nullable Gaps lower;

  private Gaps(Gap highest, @Nullable Gaps lower) {
    this.highest = highest;
    this.lower = lower;
  }

  static Gaps parse(String text) {
    Gaps gaps = NONE;
    for (String part : Splitter.on(' ').split(text)) {
      Matcher gap = TEXT.matcher(part);
      checkArgument(gap.matches());
      int step = gap.group(2) == null ? -1 : Integer.parseInt(gap.group(2));
      gaps = gaps.plus(Long.parseLong(gap.group(1)), step, Long.parseLong(gap.group(3)));
    }
    return gaps;
  }

  boolean isEmpty() {
    return lower == null;
  }

  boolean contain(Mark place) {
    Gaps at = this;
    while (at.lower != null && at.highest.first > place.sequence()) {
      at = at.lower;
    }
    Gap gap = at.highest;
    return place.sequence() <= gap.last
        && (place.sequence() > gap.first || place.step() > gap.step);
  }

  /** Adds a highest gap, from after a step of record {@code first}, unless that gap is empty. */
  Gaps plus(long first, int step, long last) {
    if (step == Mark.WHOLE) {
      return plus(first + 1, -1, last);
    }
    return first > last ? this : new Gaps(new Gap(first, step, last), this);
  }

  /** The gaps once a place that they {@link #contain} is published. */
  Gaps minus(Mark place) {
    Deque<Gap> higher = new ArrayDeque<>();
    Gaps at = this;
    while (at.highest.first > place.sequence()) {
      higher.push(at.highest);
      at = requireNonNull(at.lower);
    }
    Gaps left =
        requireNonNull(at.lower)
            .plus(at.highest.first, at.highest.step, place.sequence() - 1)
            .plus(place.sequence(), place.step(), at.highest.last);
    for (Gap gap : higher) {
      left = new Gaps(gap, left);
    }
    return left;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other || (other instanceof Gaps gaps && toString().equals(gaps.toString()));
  }

  @Override
  public int hashCode() {
    return highest.hashCode();
  }

  @Override
  public String toString() {
    Deque<String> rising = new ArrayDeque<>();
    for (Gaps at = this; at.lower != null; at = at.lower) {
      rising.push(at.highest.toString());
    }
    return String.join(" ", rising);
  }
}
