package dev.spanline.tools.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that choose among a sink's letters. A letter must meet all that are given. */
final class Selection {
  private static final Pattern PLACE =
      Pattern.compile("(?:([\\w.-]+)-(\\d{1,9}):)?(\\d{1,18})(?:\\.\\.(\\d{1,18}))?");

  @Option(
      names = "--cause",
      paramLabel = "TEXT",
      description = "Only letters whose cause has this text, in any letter case.")
  @Nullable String cause;

  @Option(
      names = "--table",
      paramLabel = "NAME",
      split = ",",
      description = "Only letters of these source tables.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--offset",
      paramLabel = "[TOPIC-PARTITION:]N[..M]",
      split = ",",
      converter = Offsets.Converter.class,
      description = "Only letters of the records that had these offsets.")
  List<Offsets> offsets = new ArrayList<>();

  /** {@code partition} is null for any. */
  record Offsets(@Nullable TopicPartition partition, long first, long last) {
    boolean contains(DeadLetter.OriginalRecord record) {
      return (partition == null
              || partition.equals(new TopicPartition(record.topic(), record.partition())))
          && record.offset() >= first
          && record.offset() <= last;
    }

    static final class Converter implements ITypeConverter<Offsets> {
      @Override
      public Offsets convert(String text) {
        Matcher parts = PLACE.matcher(text.strip());
        if (!parts.matches()) {
          throw new TypeConversionException("Give such as 17, 17..20 or shop.Users-0:17.");
        }
        long first = Long.parseLong(parts.group(3));
        return new Offsets(
            parts.group(1) == null
                ? null
                : new TopicPartition(parts.group(1), Integer.parseInt(parts.group(2))),
            first,
            parts.group(4) == null ? first : Long.parseLong(parts.group(4)));
      }
    }
  }

  boolean isGiven() {
    return cause != null || !tables.isEmpty() || !offsets.isEmpty();
  }

  /** Of expired letters nothing is known but this cause. */
  boolean takesExpired() {
    return tables.isEmpty() && offsets.isEmpty() && takes(DiscardLog.EXPIRED);
  }

  private boolean takes(String text) {
    return cause == null || text.toLowerCase(Locale.ROOT).contains(cause.toLowerCase(Locale.ROOT));
  }

  boolean takes(DeadLetter letter) {
    return takes(letter.cause())
        && (tables.isEmpty() || tables.stream().map(String::strip).anyMatch(letter::isOfTable))
        && (offsets.isEmpty()
            || letter
                .origin()
                .filter(origin -> offsets.stream().anyMatch(range -> range.contains(origin)))
                .isPresent());
  }
}
