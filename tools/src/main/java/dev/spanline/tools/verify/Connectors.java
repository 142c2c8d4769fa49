package dev.spanline.tools.verify;

import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.source.config.NameFilter;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.tools.ConnectorFile;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/** What the two connectors' settings say should be where. A wrong one is a ConfigException. */
final class Connectors {
  private final ConnectorFile sourceFile;
  private final ConnectorFile sinkFile;
  private final SourceConfig source;

  Connectors(ConnectorFile sourceFile, ConnectorFile sinkFile) {
    this.sourceFile = sourceFile;
    this.sinkFile = sinkFile;
    if (!sourceFile.get("connector.class").contains("SpannerChangeStream")) {
      throw new ConfigException(sourceFile + " is not Spanline's source. Give that file first.");
    }
    source = parse(sourceFile, SourceConfig::new);
  }

  SpannerDatabase openSource() {
    return new SpannerDatabase(source.spanner(), source.changeStream());
  }

  Copy openCopy() {
    String connector = sinkFile.get("connector.class");
    if (connector.contains("SpannerShadowSink")) {
      return parse(sinkFile, SpannerCopy::new);
    }
    if (!connector.contains("BigQueryEvolvingSink")) {
      throw new ConfigException(sinkFile + " is neither of Spanline's sinks.");
    }
    BigQuerySinkConfig sink = parse(sinkFile, BigQuerySinkConfig::new);
    if (!sink.writesCurrentState()) {
      throw new ConfigException(
          sinkFile + " keeps only changelogs. Comparing needs write.mode=current_state or both.");
    }
    return new BigQueryCopy(sink, source.spanner().database().getDatabase());
  }

  /** The tables that the source publishes, the sink reads, and the user asked for. */
  List<TablePair> pairs(SpannerDatabase database, Copy copy, Pattern wanted) {
    List<String> watched = database.watchedTables();
    NameFilter published = source.tables();
    List<TablePair> pairs =
        watched.stream()
            .filter(table -> published.accepts(table) && wanted.matcher(table).matches())
            .filter(table -> sinkReads(topic(table)))
            .flatMap(table -> copy.pair(published(database, table)).stream())
            .toList();
    if (pairs.isEmpty()) {
      throw new ConfigException(
          "No table is left to compare. The change stream %s watches %s. Check --tables, the source's table filters and the sink's topics."
              .formatted(source.changeStream(), watched));
    }
    return pairs;
  }

  List<String> warnings() {
    return Stream.of(sourceFile, sinkFile)
        .filter(file -> !file.get("transforms").isEmpty())
        .map(file -> file + " has transforms. What they change will show as differences.")
        .toList();
  }

  String progressTopic() {
    return source.progressTopic();
  }

  String sinkGroup() {
    String group = sinkFile.get("consumer.override.group.id");
    return group.isEmpty() ? "connect-" + sinkFile.name() : group;
  }

  private ComparedTable published(SpannerDatabase database, String table) {
    return new ComparedTable(
        table, topic(table), source.columns().published(table, database.columns(table)));
  }

  private String topic(String table) {
    return source.topics().of(table);
  }

  private boolean sinkReads(String topic) {
    return topic.matches(sinkFile.get("topics.regex"))
        || List.of(sinkFile.get("topics").split("\\s*,\\s*")).contains(topic);
  }

  private static <T> T parse(ConnectorFile file, Function<Map<String, String>, T> parser) {
    try {
      return parser.apply(file.settings());
    } catch (ConfigException e) {
      throw new ConfigException(file + ": " + e.getMessage());
    }
  }
}
