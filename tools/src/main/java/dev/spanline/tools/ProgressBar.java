package dev.spanline.tools;

import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** One line that is redrawn on a terminal, and never written anywhere else. */
public final class ProgressBar {
  private static final int WIDTH = 30;
  private static final long REDRAW_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final String ERASE_LINE = "\r\033[K";

  private final PrintWriter out;
  private final long total;

  private final boolean visible = isTerminal();

  private long drawnAt = System.nanoTime();

  public ProgressBar(PrintWriter out, long total) {
    this.out = out;
    this.total = Math.max(total, 1);
  }

  // Its replacement, Console.isTerminal, needs Java 22.
  @SuppressWarnings("SystemConsoleNull")
  public static boolean isTerminal() {
    return System.console() != null;
  }

  public void show(long done, Supplier<String> caption) {
    if (visible && System.nanoTime() - drawnAt >= REDRAW_NANOS) {
      drawnAt = System.nanoTime();
      int filled = (int) (WIDTH * Math.min(done, total) / total);
      out.print(ERASE_LINE + "[" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] ");
      out.print(caption.get());
      out.flush();
    }
  }

  /** Call this before printing anything else. */
  public void erase() {
    if (visible) {
      out.print(ERASE_LINE);
      out.flush();
    }
  }
}
