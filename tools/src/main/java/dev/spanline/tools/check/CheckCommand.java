package dev.spanline.tools.check;

import dev.spanline.bigquery.BigQueryEvolvingSinkConnector;
import dev.spanline.datastream.DatastreamFilesConnector;
import dev.spanline.sink.SpannerShadowSinkConnector;
import dev.spanline.source.SpannerChangeStreamConnector;
import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.ConnectorOptions;
import dev.spanline.tools.jdbc.DebeziumFile;
import dev.spanline.tools.jdbc.JdbcDatabase;
import dev.spanline.tools.jdbc.JdbcTable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.PatternSyntaxException;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.connector.Connector;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code spanline check}. */
@Command(
    name = "check",
    description =
        "Tries connector files, Debezium's too, against the real systems. It changes nothing, but"
            + " may read whole source tables. Give a source and its sinks together.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:No problem was found.",
      "1:Some were.",
      "2:The command line or a file is wrong."
    })
public final class CheckCommand implements Callable<Integer> {
  @Spec CommandSpec command = CommandSpec.create();

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "A connector's JSON file, or with --connect its name.")
  List<String> arguments = List.of();

  @Mixin ConnectorOptions connectors = new ConnectorOptions();

  @Override
  public Integer call() {
    List<ConnectorFile> files =
        arguments.stream().map(one -> connectors.read(one, command)).toList();
    PrintWriter out = command.commandLine().getOut();
    Findings findings = new Findings(out);
    List<ConnectorFile> sinks = new ArrayList<>();
    for (ConnectorFile file : files) {
      if (file.isSpanlineSource()) {
        validate(file, new SpannerChangeStreamConnector(), findings);
      } else if (file.isDatastreamSource()) {
        validate(file, new DatastreamFilesConnector(), findings);
      } else if (file.isSink()) {
        validate(
            file,
            file.isSpannerSink()
                ? new SpannerShadowSinkConnector()
                : new BigQueryEvolvingSinkConnector(),
            findings);
        sinks.add(file);
      } else if (DebeziumFile.of(file).isEmpty()) {
        findings.note(
            file,
            "Its connector is not one that this command knows.",
            "Validate it with a worker.");
      }
    }
    files.stream()
        .flatMap(file -> DebeziumFile.of(file).stream())
        .forEach(source -> check(source, sinks, findings));
    out.println("Files checked: " + files.size() + ". Problems: " + findings.problems() + ".");
    out.flush();
    return findings.problems() == 0 ? 0 : 1;
  }

  private static void validate(ConnectorFile file, Connector connector, Findings findings) {
    for (ConfigValue value : connector.validate(file.settings()).configValues()) {
      value
          .errorMessages()
          .forEach(message -> findings.problem(file, message, "Correct " + value.name() + "."));
    }
  }

  private static void check(DebeziumFile source, List<ConnectorFile> sinks, Findings findings) {
    DebeziumChecks.run(source, findings);
    try (JdbcDatabase database = JdbcDatabase.of(source)) {
      List<JdbcTable> tables = database.tables();
      if (tables.isEmpty()) {
        findings.problem(
            source.file(),
            "It captures no table that its user can see.",
            "Correct table.include.list, whose entries are such as shop.orders, and grant SELECT.");
      }
      if (source.isPostgres()) {
        new PostgresChecks(database, findings).run(tables);
      } else {
        new MySqlChecks(database, findings).run(tables);
      }
      tables.forEach(table -> DebeziumChecks.run(source, table, findings));
      sinks.forEach(sink -> new SinkChecks(database, sink, findings).run(tables));
    } catch (IllegalStateException | PatternSyntaxException e) {
      findings.problem(
          source.file(),
          String.valueOf(e.getMessage()),
          "Correct its database.* settings and its lists, and run this where the database can be reached.");
    }
  }
}
