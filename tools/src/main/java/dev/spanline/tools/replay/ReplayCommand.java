package dev.spanline.tools.replay;

import dev.spanline.common.sink.DeadLetters;
import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.ConnectorOptions;
import dev.spanline.tools.KafkaFailures;
import dev.spanline.tools.KafkaOptions;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code spanline replay}. */
@Command(
    name = "replay",
    description =
        "Summarises a sink's dead letters by cause. Shows them, resends them once, or discards them.",
    sortOptions = false,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:The summary was printed, and what was to be resent or discarded has been.",
      "1:That was refused. Nothing was changed.",
      "2:The command line or the connector's file is wrong.",
      "3:Kafka could not be reached, or refused. Running again sends only what is left."
    })
public final class ReplayCommand implements Callable<Integer> {
  private static final int REFUSED = 1;
  private static final int KAFKA_FAILED = 3;
  private static final String TOPIC_KEY = DeadLetters.TOPIC;

  @Spec CommandSpec command = CommandSpec.create();
  @Mixin KafkaOptions kafka = new KafkaOptions();
  @Mixin ConnectorOptions connectors = new ConnectorOptions();
  @Mixin Selection selection = new Selection();
  @Mixin LetterList list = new LetterList();

  @Option(
      names = "--resend",
      description = "Publish each record to the topic and partition that it came from.")
  boolean resend;

  @Option(
      names = "--discard",
      description =
          "Give the letters up, and record each in the topic <dead-letter topic>.discarded.")
  boolean discard;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "With --discard, why; it goes on the record.")
  String reason = "";

  @Option(
      names = "--to-topic",
      paramLabel = "TOPIC",
      description =
          "Resend to this topic instead, so that other readers of the first see no repeat.")
  @Nullable String otherTopic;

  @Option(
      names = "--skip-registry",
      description = "With --to-topic, do not register the records' schemas for that topic.")
  boolean skipRegistry;

  @Option(
      names = "--force",
      description =
          "Resend even what a resend cannot help, and what is too old for BigQuery to order against deletes. Pass expired letters that a watermark counts.")
  boolean force;

  @Parameters(
      paramLabel = "SINK.json",
      description = "The sink connector's JSON file, or with --connect its name.")
  String argument = "";

  @Override
  public Integer call() {
    ConnectorFile sink = connectors.read(argument, command);
    if (sink.get(TOPIC_KEY).isEmpty()) {
      throw new ParameterException(
          command.commandLine(),
          sink + " has no " + TOPIC_KEY + ", so there is nothing to replay.");
    }
    if (resend && discard) {
      throw new ParameterException(command.commandLine(), "Give --resend or --discard, not both.");
    }
    Properties client = kafka.clientProperties(command);
    PrintWriter err = command.commandLine().getErr();
    try (Replay replay =
        new Replay(sink, client, selection, list, command.commandLine().getOut(), err)) {
      if (!resend && !discard) {
        replay.show();
        return 0;
      }
      Optional<String> refusal =
          resend ? replay.resend(otherTopic, skipRegistry, force) : replay.discard(reason, force);
      refusal.ifPresent(
          why -> err.println("Nothing was " + (resend ? "resent. " : "discarded. ") + why));
      return refusal.isPresent() ? REFUSED : 0;
    } catch (KafkaException e) {
      err.println("Cannot replay " + sink.get(TOPIC_KEY) + ": " + KafkaFailures.explain(e));
      return KAFKA_FAILED;
    }
  }
}
