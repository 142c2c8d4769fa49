package dev.spanline.sandbox.bench.report;

import com.google.common.xml.XmlEscapers;
import dev.spanline.sandbox.bench.report.Result.Rival;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;

/** Draws each result, as a rate, in a group of bars, on a scale of its own that starts at zero. */
final class Chart {
  private static final int WIDTH = 790;
  private static final int MARGIN = 16;
  private static final int BARS_START = 240;
  private static final int LONGEST_BAR = 470;
  private static final int LINE = 22;
  private static final String SPANLINE = "#1a73e8";
  private static final String BASELINE = "#80868b";
  private static final String LIMIT = "#d2d6da";

  private final StringBuilder body = new StringBuilder();
  private int y = MARGIN;

  Chart(List<Result> results) {
    results.forEach(this::draw);
    text(
        MARGIN,
        "fill=\"#5f6368\"",
        "Longer is better. Dark grey is an alternative; light grey does the least work possible, and is a limit.");
    y += LINE + MARGIN;
  }

  String svg() {
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
        font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#202124">
        <title>Spanline beside its baselines</title>
        <rect width="%1$d" height="%2$d" fill="#ffffff"/>
        %3$s</svg>
        """,
        WIDTH,
        y,
        body);
  }

  private void draw(Result result) {
    boolean cpu = result.unit() == Result.Unit.CPU_MICROS;
    DoubleUnaryOperator rate = figure -> cpu ? 1e6 / figure : figure;
    text(MARGIN, "font-weight=\"bold\"", result.title());
    text(
        WIDTH - MARGIN,
        "text-anchor=\"end\" fill=\"#5f6368\"",
        cpu ? "changes per second of worker CPU" : "changes " + result.unit().label);
    y += LINE;
    double largest =
        result.rivals().stream()
            .mapToDouble(Rival::figure)
            .map(rate)
            .reduce(rate.applyAsDouble(result.spanline()), Math::max);
    bar("Spanline", rate.applyAsDouble(result.spanline()), largest, SPANLINE);
    for (Rival rival : result.rivals()) {
      bar(
          rival.name(),
          rate.applyAsDouble(rival.figure()),
          largest,
          rival.limit() ? LIMIT : BASELINE);
    }
    y += MARGIN;
  }

  private void bar(String name, double figure, double largest, String color) {
    int length = (int) Math.max(1, Math.round(LONGEST_BAR * figure / largest));
    text(BARS_START - 8, "text-anchor=\"end\"", name);
    body.append(
        String.format(
            Locale.ROOT,
            "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"16\" fill=\"%s\"/>\n",
            BARS_START,
            y + 2,
            length,
            color));
    text(BARS_START + length + 6, "text-anchor=\"start\"", Result.figure(figure));
    y += LINE;
  }

  private void text(int x, String attributes, String text) {
    String escaped = XmlEscapers.xmlContentEscaper().escape(text);
    body.append(
        String.format(
            Locale.ROOT, "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y + 15, attributes, escaped));
  }
}
