package dev.spanline.tools.load;

import static dev.spanline.tools.Wording.count;

import dev.spanline.datastream.file.EventFiles;
import dev.spanline.datastream.file.FileEvent;
import dev.spanline.tools.KafkaFailures;
import dev.spanline.tools.KafkaOptions;
import dev.spanline.tools.ProgressBar;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code spanline load}. */
@Command(
    name = "load",
    description = {
      "Publishes Datastream's Avro and JSON files to a Kafka topic, as JSON text that the Spanner"
          + " sink reads through StringConverter.",
      "Loading a file twice does no harm: the sink skips what it has applied."
    },
    sortOptions = false,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Every event was published.",
      "1:Some input could not be read. The rest was published.",
      "2:The command line is wrong. Nothing was published.",
      "3:Kafka could not be reached, or refused a record."
    })
public final class LoadCommand implements Callable<Integer> {
  private static final int UNREADABLE_INPUT = 1;
  private static final int KAFKA_FAILED = 3;

  @Spec CommandSpec command = CommandSpec.create();
  @Mixin KafkaOptions kafka = new KafkaOptions();

  @Option(names = "--topic", description = "The topic. It is created if it does not exist.")
  @Nullable String topic;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description = "The partitions of a new topic (default: the broker's).")
  @Nullable Integer partitions;

  @Option(
      names = "--include",
      paramLabel = "GLOB",
      description = "The files to take from folders (default: ${DEFAULT-VALUE}).")
  String include = "*.{avro,jsonl,jsonl.gz}";

  @Option(
      names = "--dry-run",
      description = "Print each record's value in place of publishing it. Needs no Kafka.")
  boolean dryRun;

  @Parameters(arity = "1..*", paramLabel = "FILE", description = "Files, or folders to search.")
  List<Path> paths = new ArrayList<>();

  private long events;
  private long problems;

  @Override
  public Integer call() {
    List<Path> files = paths.stream().flatMap(path -> filesAt(path).stream()).toList();
    PrintWriter out = command.commandLine().getOut();
    if (dryRun) {
      read(files, event -> out.println(event.asciiValue()));
    } else {
      if (topic == null) {
        throw usage("Missing required option: '--topic=<topic>'");
      }
      try (EventProducer publisher =
          new EventProducer(
              kafka.clientProperties(command), topic, Optional.ofNullable(partitions))) {
        read(files, publisher::send);
        publisher.awaitAcknowledgements();
      } catch (KafkaException e) {
        tell("Cannot publish to " + topic + ": " + KafkaFailures.explain(e));
        return KAFKA_FAILED;
      }
      out.println(
          "Published %s from %s to %s."
              .formatted(count(events, "event"), count(files.size(), "file"), topic));
    }
    out.flush();
    if (problems > 0) {
      tell("Some input was left out; see the " + count(problems, "problem") + " above.");
      return UNREADABLE_INPUT;
    }
    return 0;
  }

  private void read(List<Path> files, Consumer<FileEvent> destination) {
    ProgressBar bar = new ProgressBar(command.commandLine().getErr(), files.size());
    try {
      for (int i = 0; i < files.size(); i++) {
        int done = i;
        long before = events + problems;
        EventFiles.read(
            files.get(i),
            event -> {
              destination.accept(event);
              events++;
              if (!dryRun) {
                bar.show(done, () -> "file " + (done + 1) + ", " + count(events, "event"));
              }
            },
            problem -> {
              problems++;
              bar.erase();
              tell(problem);
            });
        if (events + problems == before) {
          bar.erase();
          tell(files.get(i) + " holds no events.");
        }
      }
    } finally {
      bar.erase();
    }
  }

  private List<Path> filesAt(Path path) {
    if (!Files.exists(path)) {
      throw usage(path + " does not exist.");
    }
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> tree = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      PathMatcher wanted = FileSystems.getDefault().getPathMatcher("glob:" + include);
      List<Path> all = tree.filter(Files::isRegularFile).sorted().toList();
      List<Path> files = all.stream().filter(file -> wanted.matches(file.getFileName())).toList();
      if (files.isEmpty()) {
        throw usage("No file in " + path + " matches " + include + ". See --include.");
      }
      if (files.size() < all.size()) {
        tell(
            "Skipping %s in %s not matching %s."
                .formatted(count(all.size() - files.size(), "file"), path, include));
      }
      return files;
    } catch (PatternSyntaxException e) {
      throw usage("--include is not a glob: " + e.getDescription());
    } catch (IOException | UncheckedIOException e) {
      throw usage("Cannot list " + path + ": " + e.getMessage());
    }
  }

  private void tell(String message) {
    command.commandLine().getErr().println(message);
  }

  private ParameterException usage(String message) {
    return new ParameterException(command.commandLine(), message);
  }
}
