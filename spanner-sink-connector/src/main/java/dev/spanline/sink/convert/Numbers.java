package dev.spanline.sink.convert;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.base.Ascii;
import dev.spanline.common.change.ColumnType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Conversions into the numeric types. */
final class Numbers {
  private static final int PG_NUMERIC_SCALE = 16_383;
  private static final int PG_NUMERIC_WHOLE_DIGITS = 131_072;
  private static final int DOUBLE_DIGITS = 15;
  private static final String NOT_A_FLOAT = "has more digits than the type holds";

  private Numbers() {}

  static long int64(Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return ((Number) value).longValue();
    }
    try {
      // The shortest spelling of a large float is not its value.
      return (value instanceof Number number && isBinary(number) && isFinite(number)
              ? new BigDecimal(number.doubleValue())
              : decimal(value))
          .longValueExact();
    } catch (ArithmeticException e) {
      throw new Refusal("is not a whole number of at most 64 bits");
    }
  }

  static boolean bool(Object value, Set<LossyConversion> allowed) {
    if (value instanceof Boolean bool) {
      return bool;
    }
    if (value instanceof String text) {
      return switch (Ascii.toLowerCase(text)) {
        case "true", "t", "yes", "y", "on", "1" -> true;
        case "false", "f", "no", "n", "off", "0" -> false;
        default -> throw new Refusal("is text that says neither true nor false");
      };
    }
    long number = int64(value);
    if (number != 0 && number != 1) {
      LossyConversion.BOOL.require(allowed, "is an integer other than 0 and 1");
    }
    return number != 0;
  }

  /** A FLOAT32 of the source becomes the number that it reads as: 45.67, not 45.66999816894531. */
  static double float64(Object value, Set<LossyConversion> allowed) {
    Double special = special(value);
    if (special != null) {
      return special;
    }
    if (value instanceof Double exact) {
      return exact;
    }
    BigDecimal number = decimal(value);
    double nearest = inRange(number.doubleValue());
    boolean isShort = number.precision() <= DOUBLE_DIGITS && Math.abs(nearest) >= Double.MIN_NORMAL;
    if (!isShort && !readsAs(nearest, number, value)) {
      LossyConversion.FLOAT.require(allowed, NOT_A_FLOAT);
    }
    return nearest;
  }

  static float float32(Object value, Set<LossyConversion> allowed) {
    Double special = special(value);
    if (special != null) {
      return special.floatValue();
    }
    if (value instanceof Float exact) {
      return exact;
    }
    BigDecimal number = decimal(value);
    float nearest = (float) inRange(Float.parseFloat(number.toString()));
    if (!readsAs(nearest, number, value)) {
      LossyConversion.FLOAT.require(allowed, NOT_A_FLOAT);
    }
    return nearest;
  }

  static BigDecimal numeric(Object value, Set<LossyConversion> allowed) {
    BigDecimal number = exactDecimal(value, allowed).stripTrailingZeros();
    number =
        fit(number, ColumnType.NUMERIC_WHOLE_DIGITS, ColumnType.NUMERIC_SCALE, allowed)
            .stripTrailingZeros();
    return number.scale() < 0 ? number.setScale(0) : number;
  }

  static String pgNumeric(Object value, Set<LossyConversion> allowed) {
    Double special = special(value);
    if (special != null && special.isNaN()) {
      return "NaN";
    }
    return fit(exactDecimal(value, allowed), PG_NUMERIC_WHOLE_DIGITS, PG_NUMERIC_SCALE, allowed)
        .toPlainString();
  }

  /** A float counts as its shortest spelling. */
  static BigDecimal decimal(Object value) {
    if (value instanceof BigDecimal number) {
      return bounded(number);
    }
    if (value instanceof Number number) {
      return isBinary(number) ? parse(text(number)) : BigDecimal.valueOf(number.longValue());
    }
    if (value instanceof Boolean bool) {
      return bool ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    if (value instanceof String text) {
      return parse(text);
    }
    throw new Refusal("is not a number");
  }

  static String text(Number number) {
    if (number instanceof BigDecimal decimal) {
      return bounded(decimal).toPlainString();
    }
    // Before Java 19, toString does not always find the shortest digits.
    if (number instanceof Float single) {
      return NumberOutput.toString(single, true);
    }
    return number instanceof Double wide ? NumberOutput.toString(wide, true) : number.toString();
  }

  static boolean isFinite(Number number) {
    return !isBinary(number) || Double.isFinite(number.doubleValue());
  }

  static double inRange(double nearest) {
    if (Double.isInfinite(nearest)) {
      throw new Refusal("is too large for the type");
    }
    return nearest;
  }

  private static boolean isBinary(Number number) {
    return number instanceof Double || number instanceof Float;
  }

  /** NaN, an infinity or a floating zero, whose sign a decimal would lose; else null. */
  private static @Nullable Double special(Object value) {
    if (value instanceof Number number && isBinary(number)) {
      double wide = number.doubleValue();
      return Double.isFinite(wide) && wide != 0 ? null : wide;
    }
    if (!(value instanceof String text)) {
      return null;
    }
    return switch (Ascii.toLowerCase(text)) {
      case "nan" -> Double.NaN;
      case "inf", "infinity", "+inf", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> null;
    };
  }

  /**
   * Whether the float gives back every digit of the number. 0.1 does, though no float equals it. An
   * integer's trailing zeros are digits too.
   */
  private static boolean readsAs(double nearest, BigDecimal number, Object given) {
    BigDecimal lastDigit = (given instanceof Long ? number : number.stripTrailingZeros()).ulp();
    return new BigDecimal(nearest).subtract(number).abs().compareTo(lastDigit) < 0;
  }

  private static BigDecimal exactDecimal(Object value, Set<LossyConversion> allowed) {
    BigDecimal number = decimal(value);
    if (value instanceof Double
        && Math.max(number.stripTrailingZeros().precision(), wholeDigits(number)) > DOUBLE_DIGITS) {
      LossyConversion.NUMERIC.require(
          allowed,
          "is a FLOAT64 of over 15 digits, which may have been rounded on its way (JsonConverter"
              + " does that, and StringConverter does not)");
    }
    return number;
  }

  private static BigDecimal fit(
      BigDecimal number, int wholeDigits, int scale, Set<LossyConversion> allowed) {
    BigDecimal fitted = number;
    if (number.scale() > scale) {
      fitted = number.setScale(scale, RoundingMode.HALF_UP);
      if (fitted.compareTo(number) != 0) {
        LossyConversion.NUMERIC.require(allowed, "has more than " + scale + " decimals");
      }
    }
    if (wholeDigits(fitted) > wholeDigits) {
      throw new Refusal("has more than " + wholeDigits + " digits before the point");
    }
    return fitted;
  }

  private static int wholeDigits(BigDecimal number) {
    return number.precision() - number.scale();
  }

  private static BigDecimal parse(String text) {
    try {
      if (text.length() <= Json.MAX_DIGITS) {
        return bounded(new BigDecimal(text));
      }
    } catch (NumberFormatException e) {
      throw new Refusal("is not a finite number");
    }
    throw tooLong();
  }

  /** 1e999999999 is short, but any arithmetic on it would fill the heap. */
  private static BigDecimal bounded(BigDecimal number) {
    if (Math.abs((long) number.scale()) > Json.MAX_DIGITS) {
      throw tooLong();
    }
    return number;
  }

  private static Refusal tooLong() {
    return new Refusal("is longer than the limit of " + Json.MAX_DIGITS + " digits");
  }
}
