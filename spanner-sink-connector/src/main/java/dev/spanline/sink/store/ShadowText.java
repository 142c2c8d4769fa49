package dev.spanline.sink.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.order.ShadowRow.Patches;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The text in the added columns of shadow rows, in format 1. A position is {@code 1|millis|s or
 * c|log|offset|sequence|rank|event id}. Patches are the base position, which may be empty, and then
 * {@code ;position,column,column} for each partial event that still owns a column. Free text is
 * URL-encoded. Text that does not parse gives an IllegalArgumentException.
 */
final class ShadowText {
  private static final String FORMAT = "1";
  private static final int SECTIONS = 8;

  private ShadowText() {}

  static String of(SourcePosition position) {
    return FORMAT
        + '|'
        + position.millis()
        + (position.snapshot() ? "|s|" : "|c|")
        + URLEncoder.encode(position.log(), UTF_8)
        + '|'
        + position.offset()
        + '|'
        + position.sequence()
        + '|'
        + position.rank()
        + '|'
        + URLEncoder.encode(position.eventId(), UTF_8);
  }

  static SourcePosition position(SourceKind kind, String text) {
    String[] sections = text.split("\\|", -1);
    if (sections.length != SECTIONS || !sections[0].equals(FORMAT)) {
      throw new IllegalArgumentException("The position is not in format " + FORMAT + ".");
    }
    return new SourcePosition(
        kind,
        Long.parseLong(sections[1]),
        sections[2].equals("s"),
        URLDecoder.decode(sections[3], UTF_8),
        Long.parseLong(sections[4]),
        Long.parseLong(sections[5]),
        Integer.parseInt(sections[6]),
        URLDecoder.decode(sections[7], UTF_8));
  }

  static String of(Patches patches) {
    Map<SourcePosition, StringBuilder> events = new LinkedHashMap<>();
    new TreeMap<>(patches.columns())
        .forEach(
            (column, position) ->
                events
                    .computeIfAbsent(position, unused -> new StringBuilder(of(position)))
                    .append(',')
                    .append(URLEncoder.encode(column, UTF_8)));
    SourcePosition base = patches.base();
    StringBuilder text = new StringBuilder(base == null ? "" : of(base));
    events.values().forEach(event -> text.append(';').append(event));
    return text.toString();
  }

  static Patches patches(SourceKind kind, String text) {
    String[] events = text.split(";", -1);
    Map<String, SourcePosition> columns = new HashMap<>();
    for (int event = 1; event < events.length; event++) {
      String[] words = events[event].split(",", -1);
      SourcePosition position = position(kind, words[0]);
      for (int word = 1; word < words.length; word++) {
        columns.put(URLDecoder.decode(words[word], UTF_8), position);
      }
    }
    return new Patches(events[0].isEmpty() ? null : position(kind, events[0]), columns);
  }
}
