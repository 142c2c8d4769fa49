package dev.spanline.tools.status;

import static java.util.Objects.requireNonNull;

import dev.spanline.tools.ConnectApi;
import dev.spanline.tools.HttpService;
import dev.spanline.tools.KafkaFailures;
import dev.spanline.tools.KafkaOptions;
import dev.spanline.tools.KafkaView;
import dev.spanline.tools.ProgressBar;
import dev.spanline.tools.Wording;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code spanline status}. */
@Command(
    name = "status",
    description =
        "Says of every Spanline connector of a cluster whether it is healthy, how far behind it is, and why it is stuck. Where work waits, it watches until that moves or --stall-seconds have passed.",
    sortOptions = false,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Every pipeline is healthy.",
      "1:One is not, or the cluster could not be asked.",
      "2:The command line is wrong."
    })
public final class StatusCommand implements Callable<Integer> {
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(2);
  private static final Duration BETWEEN_SCREENS = Duration.ofSeconds(5);
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Spec CommandSpec command = CommandSpec.create();

  @Option(
      names = "--connect",
      paramLabel = "URL",
      required = true,
      converter = HttpService.Converter.class,
      description = "Connect's REST API.")
  @Nullable HttpService connect;

  @Mixin KafkaOptions kafka = new KafkaOptions();

  @Option(
      names = "--metrics",
      paramLabel = "URL",
      arity = "1..*",
      split = ",",
      converter = HttpService.Converter.class,
      description =
          "The JMX exporter of each worker, for waiting events, tables and files, ties and applied watermarks.")
  List<HttpService> exporters = new ArrayList<>();

  @Option(names = "--json", description = "Print one line of JSON.")
  boolean json;

  @Option(names = "--watch", description = "Print again every five seconds, until Ctrl-C.")
  boolean watch;

  @Option(
      names = "--stall-seconds",
      paramLabel = "N",
      description =
          "How long work may stand still (default: 60). At least the workers' offset.flush.interval.ms.")
  int stallSeconds = 60;

  @Override
  public Integer call() throws InterruptedException {
    if (stallSeconds < 1) {
      throw new ParameterException(command.commandLine(), "--stall-seconds must be at least 1.");
    }
    try (KafkaView view = new KafkaView(kafka.clientProperties(command))) {
      Survey survey =
          new Survey(
              new ConnectApi(requireNonNull(connect)),
              view,
              exporters,
              Duration.ofSeconds(stallSeconds));
      ClusterReport report = watch ? survey.look() : decided(survey);
      // A reader that has gone, as at the end of a pipe, ends a watch.
      while (print(report) && watch) {
        Thread.sleep(BETWEEN_SCREENS.toMillis());
        report = survey.look();
      }
      return report.isHealthy() ? 0 : 1;
    } catch (KafkaException e) {
      print(
          new ClusterReport(
              Instant.now(),
              List.of("Kafka cannot be read: " + KafkaFailures.explain(e)),
              List.of(),
              List.of()));
      return 1;
    }
  }

  private ClusterReport decided(Survey survey) throws InterruptedException {
    ClusterReport report = survey.look();
    for (int looks = 1; !report.undecided().isEmpty(); looks++) {
      if (looks == 2 && !json) {
        command
            .commandLine()
            .getErr()
            .printf(
                "Watching for up to %d s whether these move: %s.%n",
                stallSeconds, Wording.some(report.undecided()))
            .flush();
      }
      Thread.sleep(BETWEEN_LOOKS.toMillis());
      report = survey.look();
    }
    return report;
  }

  private boolean print(ClusterReport report) {
    PrintWriter out = command.commandLine().getOut();
    if (watch && !json) {
      out.println(
          (ProgressBar.isTerminal() ? CLEAR_SCREEN : "")
              + report.time().truncatedTo(ChronoUnit.SECONDS));
    }
    out.print(json ? report.json() : report.text());
    return !out.checkError() && !System.out.checkError();
  }
}
