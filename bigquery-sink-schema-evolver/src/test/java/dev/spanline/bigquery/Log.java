package dev.spanline.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;

/** What the sink logs. Tests overlap, so each looks for a name that only it uses. */
final class Log {
  private static final ByteArrayOutputStream TEXT = new ByteArrayOutputStream();

  static {
    PrintStream console = System.err;
    OutputStream both =
        new OutputStream() {
          @Override
          public void write(int next) {
            write(new byte[] {(byte) next}, 0, 1);
          }

          @Override
          public void write(byte[] bytes, int start, int length) {
            console.write(bytes, start, length);
            TEXT.write(bytes, start, length);
          }
        };
    System.setErr(new PrintStream(both, true, UTF_8));
  }

  List<String> linesWith(String... words) {
    return TEXT.toString(UTF_8)
        .lines()
        .filter(line -> List.of(words).stream().allMatch(line::contains))
        .toList();
  }
}
