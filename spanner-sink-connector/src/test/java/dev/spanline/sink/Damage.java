package dev.spanline.sink;

import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Spoils a text at random: a few of its characters, or one of its JSON values or names. */
public final class Damage {
  private static final Pattern TOKEN =
      Pattern.compile("\"[^\"]*\"|-?\\d+|null|true|false|\\[[^\\[\\]]*]|\\{[^{}]*}");
  private static final List<String> OTHERS =
      List.of(
          "null",
          "true",
          "0",
          "-1",
          "1.5",
          "1e400",
          "99999999999999999999",
          "\"\"",
          "\"x\"",
          "\"-1\"",
          "[]",
          "[null]",
          "[1]",
          "{}",
          "{\"a\":null}");

  private Damage() {}

  public static String to(String text, Random random) {
    StringBuilder damaged = new StringBuilder(text);
    int at = random.nextInt(text.length());
    MatchResult token =
        TOKEN.matcher(text).region(at, text.length()).results().findFirst().orElse(null);
    if (token == null || random.nextInt(3) == 0) {
      damaged.replace(at, at + random.nextInt(6), Character.toString(random.nextInt(' ', '~')));
    } else {
      damaged.replace(token.start(), token.end(), OTHERS.get(random.nextInt(OTHERS.size())));
    }
    return damaged.toString();
  }
}
