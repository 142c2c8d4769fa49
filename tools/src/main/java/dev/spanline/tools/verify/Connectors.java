package dev.spanline.tools.verify;

import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.jdbc.DebeziumFile;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** What the two connectors' settings say should be where. A wrong one is a ConfigException. */
final class Connectors {
  private final ConnectorFile sourceFile;
  private final ConnectorFile sinkFile;
  private final Supplier<Source> source;
  private final @Nullable String progressTopic;

  Connectors(ConnectorFile sourceFile, ConnectorFile sinkFile) {
    this.sourceFile = sourceFile;
    this.sinkFile = sinkFile;
    if (sourceFile.isSpanlineSource()) {
      SourceConfig config = parse(sourceFile, SourceConfig::new);
      source = () -> new SpannerSource(config, sourceFile.routing());
      progressTopic = sourceFile.routing().route(config.progressTopic());
    } else {
      DebeziumFile debezium =
          DebeziumFile.of(sourceFile)
              .orElseThrow(
                  () ->
                      new ConfigException(
                          sourceFile
                              + " is not Spanline's source, or Debezium's for MySQL, MariaDB or PostgreSQL. Give"
                              + " that file first."));
      source = () -> new DebeziumSource(debezium);
      progressTopic = null;
    }
  }

  Source openSource() {
    return source.get();
  }

  Copy openCopy() {

    if (sinkFile.isSpannerSink()) {
      return parse(sinkFile, SpannerCopy::new);
    }
    if (!sinkFile.isBigQuerySink()) {
      throw new ConfigException(sinkFile + " is neither of Spanline's sinks.");
    }
    BigQuerySinkConfig sink = parse(sinkFile, BigQuerySinkConfig::new);
    if (!sink.writesCurrentState()) {
      throw new ConfigException(
          sinkFile + " keeps only changelogs. Comparing needs write.mode=current_state or both.");
    }
    return new BigQueryCopy(sink, sinkFile.routing());
  }

  Pairing pairing() {
    return new Pairing(sourceFile, sinkFile);
  }

  /** Null for Debezium, which does not tell how far it is. */
  @Nullable String progressTopic() {
    return progressTopic;
  }

  String sinkGroup() {
    return sinkFile.group();
  }

  private static <T> T parse(ConnectorFile file, Function<Map<String, String>, T> parser) {
    try {
      return parser.apply(file.settings());
    } catch (ConfigException e) {
      throw new ConfigException(file + ": " + e.getMessage());
    }
  }
}
