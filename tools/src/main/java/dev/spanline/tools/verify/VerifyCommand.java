package dev.spanline.tools.verify;

import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.ConnectorOptions;
import dev.spanline.tools.KafkaFailures;
import dev.spanline.tools.KafkaOptions;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code spanline verify}. */
@Command(
    name = "verify",
    description =
        "Compares Spanner, MySQL, MariaDB or PostgreSQL with its BigQuery current-state tables,"
            + " or with its copy in Spanner. Writes may go on meanwhile.",
    sortOptions = false,
    showDefaultValues = true,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:No row is wrong, or none is after the repair.",
      "1:Some rows are missing, extra or different.",
      "2:The command line or a connector's file is wrong.",
      "3:A service could not be read, or the connectors did not catch up in time."
    })
public final class VerifyCommand implements Callable<Integer> {
  private static final int WRONG_ROWS = 1;
  private static final int NOT_COMPARED = 3;

  @Spec CommandSpec command = CommandSpec.create();
  @Mixin KafkaOptions kafka = new KafkaOptions();
  @Mixin ConnectorOptions files = new ConnectorOptions();

  @Option(names = "--tables", paramLabel = "REGEX", description = "The source tables to compare.")
  Pattern tables = Pattern.compile(".*");

  @Option(names = "--repair", description = "Make the wrong rows right, and compare again.")
  boolean repair;

  @Option(
      names = "--settle-seconds",
      paramLabel = "N",
      description =
          "How long a change may take to arrive; with Kafka options, how long Debezium may take"
              + " to publish it.")
  int settleSeconds = 60;

  @Option(
      names = "--timeout-seconds",
      paramLabel = "N",
      description = "With Kafka options: how long to wait for the connectors to catch up.")
  int timeoutSeconds = 600;

  @Option(
      names = "--max-listed",
      paramLabel = "N",
      description = "The most rows to list per table.")
  int maxListed = 100;

  @Option(
      names = "--work-dir",
      paramLabel = "FOLDER",
      description = "Where to keep keys and digests while it runs.")
  Path workFolder = Path.of(System.getProperty("java.io.tmpdir"));

  @Parameters(
      index = "0",
      paramLabel = "SOURCE.json",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "The source connector's JSON file, or with --connect its name.")
  String sourceArgument = "";

  @Parameters(
      index = "1",
      paramLabel = "SINK.json",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "The same for the BigQuery or Spanner sink.")
  String sinkArgument = "";

  @Override
  public Integer call() {
    PrintWriter err = command.commandLine().getErr();
    if (!Files.isDirectory(workFolder)) {
      throw new ParameterException(command.commandLine(), workFolder + " is not a folder.");
    }
    Properties client = kafka.isGiven() ? kafka.clientProperties(command) : null;
    ConnectorFile source = files.read(sourceArgument, command);
    ConnectorFile sink = files.read(sinkArgument, command);
    try {
      return verify(new Connectors(source, sink), client);
    } catch (ConfigException e) {
      throw new ParameterException(command.commandLine(), e.getMessage(), e);
    } catch (KafkaException e) {
      err.println("Cannot compare: " + KafkaFailures.explain(e));
    } catch (RuntimeException e) {
      err.println("Cannot compare: " + Objects.toString(e.getMessage(), e.toString()));
    }
    return NOT_COMPARED;
  }

  private int verify(Connectors connectors, @Nullable Properties client) {
    PrintWriter out = command.commandLine().getOut();
    PrintWriter err = command.commandLine().getErr();
    connectors.pairing().warnings().forEach(err::println);
    try (Copy copy = connectors.openCopy();
        Source source = connectors.openSource();
        CatchUp catchUp =
            client == null
                ? new CatchUp.ByTime(Duration.ofSeconds(settleSeconds))
                : new KafkaCatchUp(
                    client,
                    connectors,
                    Duration.ofSeconds(settleSeconds),
                    Duration.ofSeconds(timeoutSeconds))) {
      List<TablePair> pairs = connectors.pairing().pairs(source, copy, tables, out::println);
      Verifier verifier = new Verifier(source, catchUp, workFolder, maxListed, err);
      List<TableReport> findings = verifier.compare(pairs, repair);
      findings.forEach(table -> table.lines().forEach(out::println));
      List<TableReport> faulty = findings.stream().filter(table -> table.wrongRows() > 0).toList();
      if (repair && !faulty.isEmpty()) {
        new Repairs(source, connectors.pairing().objections(source, copy), err).run(faulty);
        out.println("After the repair:");
        findings = verifier.compare(faulty.stream().map(TableReport::pair).toList(), false);
        findings.forEach(table -> table.lines().forEach(out::println));
      }
      long wrong = findings.stream().mapToLong(TableReport::wrongRows).sum();
      out.println("Tables compared: " + pairs.size() + ". Wrong rows: " + wrong + ".");
      return wrong == 0 ? 0 : WRONG_ROWS;
    }
  }
}
