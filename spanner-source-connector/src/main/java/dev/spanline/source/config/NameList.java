package dev.spanline.source.config;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;

/** The entries of a table or column list. They match whole names in any case, as Debezium's do. */
public final class NameList {
  /** What lets a regular expression match the dot between a table and its column. */
  private static final Pattern MAY_MATCH_A_DOT = Pattern.compile("\\.|\\[\\^|\\\\[WSDpPx]");

  private final List<Pattern> patterns;

  public NameList(List<String> entries) {
    int anyCase = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE;
    this.patterns = entries.stream().map(entry -> Pattern.compile(entry, anyCase)).toList();
  }

  /** The entries of {@code column.exclude.list} that have no table part. */
  static NameList ofPlainColumns(List<String> entries) {
    return new NameList(entries.stream().filter(NameList::isPlainColumn).toList());
  }

  public static boolean isPlainColumn(String entry) {
    return !MAY_MATCH_A_DOT.matcher(entry).find();
  }

  /** An entry for this name alone: as it stands, {@code a.b} would match {@code a_b} too. */
  static String entryFor(String name) {
    return name.codePoints().mapToObj(NameList::quote).collect(joining());
  }

  boolean isEmpty() {
    return patterns.isEmpty();
  }

  /** A name such as {@code a$b} also matches itself, which as a regular expression it would not. */
  public boolean matches(String name) {
    return patterns.stream()
        .anyMatch(one -> one.matcher(name).matches() || one.pattern().equalsIgnoreCase(name));
  }

  private static String quote(int character) {
    if (",\\^[]".indexOf(character) >= 0) {
      return "\\x%02X".formatted(character);
    }
    String text = Character.toString(character);
    return ".$|?*+(){}".indexOf(character) >= 0 ? "[" + text + "]" : text;
  }
}
