package dev.spanline.tools.status;

import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spanline's series, as the workers' JMX exporters serve them. */
final class WorkerMetrics {
  private static final Pattern SAMPLE =
      Pattern.compile(
          "spanline_(\\w+)\\{.*?\\bconnector=\"((?:[^\"\\\\]|\\\\.)*)\".*} (-?[\\d.]+(?:[eE][+-]?\\d+)?)( \\d+)?");

  private final Map<List<String>, LongSummaryStatistics> series = new HashMap<>();

  /** Adds a page in Prometheus's text format. */
  void add(String page) {
    page.lines()
        .map(SAMPLE::matcher)
        .filter(Matcher::matches)
        .forEach(
            sample ->
                series
                    .computeIfAbsent(
                        List.of(sample.group(2).replaceAll("\\\\(.)", "$1"), sample.group(1)),
                        key -> new LongSummaryStatistics())
                    .accept((long) Double.parseDouble(sample.group(3))));
  }

  /** Over the connector's tasks. Its count is that of the tasks that export it. */
  LongSummaryStatistics of(String connector, String attribute) {
    return series.getOrDefault(
        List.of(connector, attribute.replace('-', '_')), new LongSummaryStatistics());
  }

  long sum(String connector, String attribute) {
    return of(connector, attribute).getSum();
  }
}
