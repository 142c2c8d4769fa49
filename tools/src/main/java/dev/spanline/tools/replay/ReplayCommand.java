package dev.spanline.tools.replay;

import dev.spanline.common.sink.DeadLetters;
import dev.spanline.common.sink.SinkGroups;
import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.ConnectorOptions;
import dev.spanline.tools.KafkaFailures;
import dev.spanline.tools.KafkaOptions;
import dev.spanline.tools.KafkaView;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.ProducerRecord;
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
      "1:Resending was refused. Nothing was sent.",
      "2:The command line or the connector's file is wrong.",
      "3:Kafka could not be reached, or refused. Running again sends only what is left."
    })
public final class ReplayCommand implements Callable<Integer> {
  private static final int REFUSED = 1;
  private static final int KAFKA_FAILED = 3;
  private static final String TOPIC_KEY = DeadLetters.TOPIC;

  /** BigQuery remembers a delete for two days; the last hour is left for the record's way there. */
  private static final Duration SAFE_AGE = Duration.ofHours(47);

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
          "Resend even what a resend cannot help, and what is too old for BigQuery to order against deletes.")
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
    String group = SinkGroups.ofReplay(sink.name());
    try (PendingLetters pending = new PendingLetters(client, group)) {
      if (!resend && !discard) {
        summarise(sink, pending, letter -> {});
        return 0;
      }
      try (Settler settler = new Settler(client, group)) {
        settler.fenceOthers();
        return resend ? resend(sink, pending, settler) : discard(sink, pending, settler, client);
      }
    } catch (KafkaException e) {
      err().println("Cannot replay " + sink.get(TOPIC_KEY) + ": " + KafkaFailures.explain(e));
      return KAFKA_FAILED;
    }
  }

  private int resend(ConnectorFile sink, PendingLetters pending, Settler settler) {
    RegistrySubjects keys = new RegistrySubjects(sink, "key");
    RegistrySubjects values = new RegistrySubjects(sink, "value");
    Summary summary =
        summarise(
            sink,
            pending,
            letter -> {
              keys.add(letter.record().key());
              values.add(letter.record().value());
            });
    Optional<String> refusal = refusal(sink, summary);
    String topic = otherTopic;
    if (topic != null && !skipRegistry) {
      refusal = refusal.or(() -> keys.register(topic)).or(() -> values.register(topic));
    }
    if (refusal.isPresent()) {
      err().println("Nothing was resent. " + refusal.get());
      return REFUSED;
    }
    long held = force ? 0 : summary.futile();
    long sent = 0;
    if (summary.total() > 0 || !selection.isGiven()) {
      sent =
          settle(
              sink,
              pending,
              settler,
              letter -> force || Futility.of(letter.cause()).isEmpty(),
              this::resent);
      // Letters that went back end in a transaction's marker, which must not count as pending.
      settler.settle(List.of(), pending.endsOfWholePartitions(), pending.group());
    }
    out()
        .println(
            "Resent: "
                + sent
                + (held == 0 ? "" : ". Left pending, since a resend cannot help: " + held));
    return 0;
  }

  private ProducerRecord<byte[], byte[]> resent(DeadLetter letter) {
    if (otherTopic != null) {
      return letter.resentTo(otherTopic, null);
    }
    DeadLetter.OriginalRecord origin = letter.origin().orElseThrow();
    return letter.resentTo(origin.topic(), origin.partition());
  }

  private int discard(
      ConnectorFile sink, PendingLetters pending, Settler settler, Properties client) {
    if (summarise(sink, pending, letter -> {}).total() == 0 && selection.isGiven()) {
      out().println("Discarded: 0");
      return 0;
    }
    DiscardLog log = new DiscardLog(sink.name(), sink.get(TOPIC_KEY), reason);
    try (KafkaView topics = new KafkaView(client)) {
      topics.createIfMissing(log.definition());
    }
    long discarded = settle(sink, pending, settler, letter -> true, log::entry);
    settler.settle(
        pending.expired() == 0 ? List.of() : List.of(log.entryForExpired(pending.expired())),
        pending.ends(),
        pending.group());
    out().println("Discarded: " + discarded + ". The record of them is in " + log.topic() + ".");
    return 0;
  }

  /**
   * A group has one offset for a partition, and so cannot pass some letters and not others. Those
   * that stay pending go back to the topic's end.
   *
   * @return how many letters were given their outcome
   */
  private long settle(
      ConnectorFile sink,
      PendingLetters pending,
      Settler settler,
      Predicate<DeadLetter> suits,
      Function<DeadLetter, ProducerRecord<byte[], byte[]>> outcome) {
    AtomicLong settled = new AtomicLong();
    pending.read(
        err(),
        (letters, next) -> {
          List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
          for (DeadLetter letter : own(sink, letters)) {
            if (!selection.takes(letter) || !suits.test(letter)) {
              records.add(letter.again());
            } else if (settler.isFirst(letter)) {
              records.add(outcome.apply(letter));
              settled.incrementAndGet();
            }
          }
          settler.settle(records, next, pending.group());
        });
    return settled.get();
  }

  private Summary summarise(ConnectorFile sink, PendingLetters pending, Consumer<DeadLetter> also) {
    String topic = sink.get(TOPIC_KEY);
    if (!pending.open(topic)) {
      throw new KafkaException("The topic does not exist. Check that this is the sink's cluster.");
    }
    Summary summary = new Summary(Instant.now().minus(SAFE_AGE));
    AtomicLong all = new AtomicLong();
    pending.read(
        err(),
        (letters, next) -> {
          List<DeadLetter> own = own(sink, letters);
          all.addAndGet(own.size());
          own.stream()
              .filter(selection::takes)
              .forEach(also.andThen(summary::add).andThen(letter -> list.print(letter, out())));
        });
    out()
        .println(
            "Dead letters of %s in %s, not yet resent: %d%s"
                .formatted(
                    sink.name(),
                    topic,
                    all.get(),
                    selection.isGiven() ? ". Selected: " + summary.total() : ""));
    summary.lines().forEach(out()::println);
    if (pending.expired() > 0) {
      out()
          .println(
              "Retention has removed up to "
                  + pending.expired()
                  + " more. Run spanline verify --repair, and then --discard.");
    }
    return summary;
  }

  private Optional<String> refusal(ConnectorFile sink, Summary summary) {
    if (summary.total() > 0 && summary.futile() == summary.total() && !force) {
      return Optional.of(
          "A resend cannot help any of these; see above for what will. To send them anyway, add --force.");
    }
    if (summary.withoutOrigin() > 0 && otherTopic == null) {
      return Optional.of(
          summary.withoutOrigin()
              + " of these do not say where they came from. Name a topic with --to-topic, and set"
              + " errors.deadletterqueue.context.headers.enable=true in the connector.");
    }
    if (sink.writesCurrentState() && summary.old() > 0 && !force) {
      return Optional.of(
          summary.old()
              + " of these are about two days old or older. BigQuery forgets a delete after two days, so"
              + " they could bring deleted rows back. Use --force and then spanline verify, or snapshot the table again.");
    }
    return Optional.empty();
  }

  private static List<DeadLetter> own(ConnectorFile sink, List<DeadLetter> letters) {
    return letters.stream().filter(letter -> letter.belongsTo(sink.name())).toList();
  }

  private PrintWriter out() {
    return command.commandLine().getOut();
  }

  private PrintWriter err() {
    return command.commandLine().getErr();
  }
}
