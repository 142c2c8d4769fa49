package dev.spanline.common.spanner;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column of a table.
 *
 * @param index its place in {@link Table#columns()}
 * @param declaredType its type as DDL spells it
 * @param maxLength the most characters of a STRING or bytes of a BYTES, per element in an array
 * @param generated whether Spanner computes it; an identity column is not
 * @param backfilling whether Spanner is still filling it in, and until then refuses to read it
 */
public record Column(
    String name,
    int index,
    String declaredType,
    SpannerType type,
    boolean array,
    int maxLength,
    boolean nullable,
    boolean generated,
    boolean backfilling) {
  private static final int MAX_STRING_LENGTH = 2_621_440;
  private static final int MAX_CELL_BYTES = 10 * 1024 * 1024;
  private static final String ARRAY_START = "ARRAY<";
  private static final Pattern AFTER_TYPE_NAME = Pattern.compile("\\s*[(<>\\[].*");
  private static final Pattern LENGTH = Pattern.compile("\\((\\d{1,9})");

  /** A plain nullable column of a type such as {@code ARRAY<STRING(36)>} or {@code bigint[]}. */
  public static Column of(String name, int index, String declaredType) {
    String code = typeCode(declaredType);
    // DDL names a proto by its full name alone, in backticks.
    SpannerType type = code.startsWith("`") ? SpannerType.PROTO : SpannerType.ofCode(code);
    boolean array = declaredType.startsWith(ARRAY_START) || declaredType.contains("[]");
    int longest = type == SpannerType.STRING ? MAX_STRING_LENGTH : MAX_CELL_BYTES;
    Matcher length = LENGTH.matcher(declaredType);
    int maxLength = length.find() ? Integer.parseInt(length.group(1)) : longest;
    return new Column(name, index, declaredType, type, array, maxLength, true, false, false);
  }

  public Column with(boolean nullable, boolean generated, boolean backfilling) {
    return new Column(
        name, index, declaredType, type, array, maxLength, nullable, generated, backfilling);
  }

  /** The code by which change records name its type, even if that is {@link SpannerType#OTHER}. */
  public String typeCode() {
    return typeCode(declaredType);
  }

  private static String typeCode(String declared) {
    String element =
        declared.substring(declared.startsWith(ARRAY_START) ? ARRAY_START.length() : 0);
    return SpannerType.codeOf(AFTER_TYPE_NAME.matcher(element).replaceFirst(""));
  }
}
