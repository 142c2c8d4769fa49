package dev.spanline.datastream.file;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Ends each line soon after it has passed a length, so that a reader of lines never holds more. */
final class CutLines extends FilterInputStream {
  private final long longest;
  private long length;

  /** {@code in} is buffered. */
  CutLines(InputStream in, long longest) {
    super(in);
    this.longest = longest;
  }

  @Override
  public int read(byte[] into, int at, int most) throws IOException {
    if (length > longest) {
      int next;
      do {
        next = in.read();
      } while (next >= 0 && !endsLine(next));
      length = 0;
      into[at] = (byte) next;
      return next < 0 ? -1 : 1;
    }
    int count = in.read(into, at, most);
    int tail = 0;
    while (tail < count && !endsLine(into[at + count - 1 - tail])) {
      tail++;
    }
    length = tail < count ? tail : length + tail;
    return count;
  }

  private static boolean endsLine(int next) {
    return next == '\n' || next == '\r';
  }
}
