package dev.spanline.tools.verify;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import dev.spanline.bigquery.config.SinkKeys;
import dev.spanline.tools.ConnectorFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/** Which tables of a source go with which of a sink, and which can be repaired. */
record Pairing(ConnectorFile sourceFile, ConnectorFile sinkFile) {
  /**
   * The tables that the source publishes, the sink writes and the user wants. It names the rest.
   */
  List<TablePair> pairs(Source database, Copy copy, Pattern wanted, Consumer<String> report) {
    Map<String, Supplier<ComparedTable>> published = database.tables();
    Map<String, List<String>> everything = database.everything();
    List<TablePair> pairs = new ArrayList<>();
    Multimap<String, String> leftOut = LinkedHashMultimap.create();
    for (String name : new TreeSet<>(Sets.union(everything.keySet(), published.keySet()))) {
      Supplier<ComparedTable> table = published.get(name);
      if (!wanted.matcher(name).matches()
          && (sourceFile.isSpanlineSource()
              || !wanted.matcher(name.substring(name.indexOf('.') + 1)).matches())) {
        leftOut.put("--tables does not match", name);
      } else if (table == null) {
        leftOut.put("the source does not publish", name);
      } else {
        pair(
                table.get().among(everything.getOrDefault(name, List.of())),
                copy,
                why -> leftOut.put(why, name))
            .ifPresent(pairs::add);
      }
    }
    leftOut
        .asMap()
        .forEach(
            (why, names) ->
                report.accept("Not compared, since " + why + ": " + String.join(", ", names)));
    if (pairs.isEmpty()) {
      throw new ConfigException(
          "No table is left to compare. %s Check --tables, the source's table filters and the sink's topics."
              .formatted(database.describe()));
    }
    return pairs;
  }

  private Optional<TablePair> pair(ComparedTable table, Copy copy, Consumer<String> whyNot) {
    if (table.isKeyless() && sinkFile.isBigQuerySink()) {
      whyNot.accept("there is no key, and so no current state");
    } else if (table.columns().isEmpty()) {
      whyNot.accept("no column can be");
    } else if (!sinkFile.reads(table.topic())) {
      whyNot.accept("the sink does not read " + table.topic());
    } else {
      Optional<TablePair> pair = copy.pair(table);
      if (pair.isEmpty()) {
        whyNot.accept("the sink drops it, or keeps only a changelog");
      }
      return pair;
    }
    return Optional.empty();
  }

  /** Why a repair would harm a table's copy, which then is not meant to equal that table. */
  Function<TablePair, Optional<String>> objections(Source database, Copy copy) {
    boolean transformed = !warnings().isEmpty();
    Map<String, Long> feeders =
        database.tables().values().stream()
            .map(Supplier::get)
            .filter(table -> sinkFile.reads(table.topic()))
            .flatMap(table -> copy.pair(table).stream())
            .collect(groupingBy(TablePair::copyName, Collectors.counting()));
    return pair -> {
      if (transformed) {
        return Optional.of("a repair would not pass through the connectors' transforms.");
      }
      boolean shared =
          sinkFile.get(SinkKeys.TABLES_SHARED).equalsIgnoreCase("true")
              || feeders.getOrDefault(pair.copyName(), 0L) > 1;
      return shared
          ? Optional.of("its copy also holds the rows of other tables.")
          : Optional.empty();
    };
  }

  List<String> warnings() {
    return Stream.of(sourceFile, sinkFile)
        .filter(file -> !file.routing().unfollowed().isEmpty())
        .map(
            file ->
                "%s has transforms that are not followed: %s. What they change will show as differences."
                    .formatted(file, String.join(", ", file.routing().unfollowed())))
        .toList();
  }
}
