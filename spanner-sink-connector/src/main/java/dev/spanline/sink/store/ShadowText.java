package dev.spanline.sink.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import dev.spanline.sink.kind.Emission;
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
 * The text in the added columns of shadow rows. A position in format 1 is {@code 1|millis|s or
 * c|log|offset|sequence|rank|event id}. Format 2 starts with 2, and goes on with the parts of an
 * {@link Emission}, in their order. Patches are the base position, which may be empty, and then
 * {@code ;position,column,column} for each partial event that still owns a column. Free text is
 * URL-encoded. Text that does not parse gives an IllegalArgumentException.
 */
final class ShadowText {
  private static final int SECTIONS = 8;
  private static final int SECTIONS_WITH_EMISSION = 16;

  private ShadowText() {}

  static String of(SourcePosition position) {
    Emission sent = position.emission();
    String place =
        position.millis()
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
    return sent == null
        ? "1|" + place
        : Joiner.on('|')
            .join(
                2,
                place,
                sent.readMicros(),
                sent.partition(),
                sent.offset(),
                sent.totalOrder(),
                URLEncoder.encode(sent.gtid(), UTF_8),
                sent.origin(),
                sent.before(),
                sent.after());
  }

  static SourcePosition position(SourceKind kind, String text) {
    String[] sections = text.split("\\|", -1);
    boolean withEmission = sections.length == SECTIONS_WITH_EMISSION && sections[0].equals("2");
    if (!withEmission && (sections.length != SECTIONS || !sections[0].equals("1"))) {
      throw new IllegalArgumentException("The position is in neither format 1 nor format 2.");
    }
    return new SourcePosition(
        kind,
        Long.parseLong(sections[1]),
        sections[2].equals("s"),
        URLDecoder.decode(sections[3], UTF_8),
        Long.parseLong(sections[4]),
        Long.parseLong(sections[5]),
        Integer.parseInt(sections[6]),
        URLDecoder.decode(sections[7], UTF_8),
        withEmission ? emission(sections) : null);
  }

  private static Emission emission(String[] sections) {
    return new Emission(
        Long.parseLong(sections[8]),
        Integer.parseInt(sections[9]),
        Long.parseLong(sections[10]),
        Long.parseLong(sections[11]),
        URLDecoder.decode(sections[12], UTF_8),
        Integer.parseInt(sections[13]),
        Integer.parseInt(sections[14]),
        Integer.parseInt(sections[15]));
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
