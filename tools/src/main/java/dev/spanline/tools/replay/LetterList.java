package dev.spanline.tools.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.io.PrintWriter;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Prints letters one by one. */
final class LetterList {
  @Option(names = "--show", description = "List each letter: its place, time and cause.")
  boolean show;

  @Option(
      names = "--values",
      description = "List each letter with its key and value, which hold rows' data.")
  boolean values;

  @Option(
      names = "--max-listed",
      paramLabel = "N",
      description = "The most letters to list (default: 100).")
  int most = 100;

  private long seen;

  void print(DeadLetter letter, PrintWriter out) {
    if (!show && !values) {
      return;
    }
    if (seen < most) {
      out.printf(
          "%s, first published %s%n  %s%n",
          letter.place(), letter.firstPublished(), letter.cause());
      if (values) {
        out.printf(
            "  key:   %s%n  value: %s%n",
            text(letter.record().key()), text(letter.record().value()));
      }
    } else if (seen == most) {
      out.println("There are more; raise --max-listed to see them.");
    }
    seen++;
  }

  /** Control characters are not for a terminal. */
  private static String text(byte @Nullable [] data) {
    if (data == null) {
      return "null";
    }
    String text = new String(data, UTF_8).replaceAll("[\\t\\r\\n]", " ");
    return Utf8.isWellFormed(data) && text.chars().noneMatch(Character::isISOControl)
        ? text
        : "base64 " + Base64.getEncoder().encodeToString(data);
  }
}
