package dev.spanline.tools.replay;

import com.google.common.collect.Maps;
import dev.spanline.common.sink.DeadLetters;
import dev.spanline.common.sink.SinkGroups;
import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.KafkaView;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One run over a sink's pending dead letters. */
final class Replay implements AutoCloseable {
  /** BigQuery remembers a delete for two days; the last hour is left for the record's way there. */
  private static final Duration SAFE_AGE = Duration.ofHours(47);

  private static final String AFTER_EXPIRY =
      "Run spanline verify --repair, and then --discard --cause expired.";

  private final ConnectorFile sink;
  private final String topic;
  private final String group;
  private final Properties client;
  private final Selection selection;
  private final LetterList list;
  private final PrintWriter out;
  private final PrintWriter err;
  private final KafkaView kafka;

  Replay(
      ConnectorFile sink,
      Properties client,
      Selection selection,
      LetterList list,
      PrintWriter out,
      PrintWriter err) {
    this.sink = sink;
    this.topic = sink.get(DeadLetters.TOPIC);
    this.group = SinkGroups.ofReplay(sink.name());
    this.client = client;
    this.selection = selection;
    this.list = list;
    this.out = out;
    this.err = err;
    this.kafka = new KafkaView(client);
  }

  void show() {
    summarise(range(), letter -> {});
  }

  /** Gives the reason if it refuses. */
  Optional<String> resend(@Nullable String otherTopic, boolean skipRegistry, boolean force) {
    try (Settler settler = new Settler(client, group)) {
      settler.fenceOthers();
      LetterRange range = range();
      RegistrySubjects keys = new RegistrySubjects(sink, "key");
      RegistrySubjects values = new RegistrySubjects(sink, "value");
      Summary summary =
          summarise(
              range,
              letter -> {
                keys.add(letter.record().key());
                values.add(letter.record().value());
              });
      Optional<String> refusal =
          force ? Optional.empty() : risk(summary).or(() -> forgetsExpired(range));
      if (otherTopic == null && summary.withoutOrigin() > 0) {
        refusal =
            Optional.of(
                summary.withoutOrigin()
                    + " of these do not say where they came from. Name a topic with --to-topic, and set errors.deadletterqueue.context.headers.enable=true in the connector.");
      } else if (otherTopic != null && !skipRegistry) {
        refusal = refusal.or(() -> keys.register(otherTopic)).or(() -> values.register(otherTopic));
      }
      if (refusal.isEmpty()) {
        long sent =
            settle(
                range,
                summary,
                settler,
                letter -> force || Futility.of(letter.cause()).isEmpty(),
                letter -> resent(letter, otherTopic));
        out.println(
            "Resent: "
                + sent
                + (force || summary.futile() == 0
                    ? ""
                    : ". Left pending, since a resend cannot help: " + summary.futile()));
      }
      return refusal;
    }
  }

  /** Gives the reason if it refuses. */
  Optional<String> discard(String reason, boolean force) {
    try (Settler settler = new Settler(client, group)) {
      settler.fenceOthers();
      LetterRange range = range();
      Summary summary = summarise(range, letter -> {});
      Optional<String> refusal =
          force || selection.takesExpired() ? Optional.empty() : forgetsExpired(range);
      if (refusal.isEmpty()) {
        DiscardLog log = new DiscardLog(sink.name(), topic, reason);
        kafka.createIfMissing(log.definition());
        if (range.expired() > 0 && (selection.takesExpired() || summary.total() > 0)) {
          try (PendingLetters pending = new PendingLetters(client, group, range)) {
            settler.settle(
                List.of(log.entryForExpired(range.expired())),
                offsets(range.starts()),
                pending.group());
          }
        }
        out.println(
            "Discarded: "
                + settle(range, summary, settler, letter -> true, log::entry)
                + ". The record is in "
                + log.topic()
                + ".");
      }
      return refusal;
    }
  }

  @Override
  public void close() {
    kafka.close();
  }

  private LetterRange range() {
    LetterRange range = LetterRange.of(kafka, sink);
    if (range.ends().isEmpty()) {
      throw new KafkaException("The topic does not exist. Check that this is the sink's cluster.");
    }
    return range;
  }

  private Summary summarise(LetterRange range, Consumer<DeadLetter> also) {
    Summary summary = new Summary(Instant.now().minus(SAFE_AGE));
    AtomicLong all = new AtomicLong();
    try (PendingLetters pending = new PendingLetters(client, group, range)) {
      pending.read(
          err,
          (letters, next) -> {
            List<DeadLetter> own = own(letters);
            all.addAndGet(own.size());
            own.stream()
                .filter(selection::takes)
                .forEach(also.andThen(summary::add).andThen(letter -> list.print(letter, out)));
          });
    }
    out.println(
        "Dead letters of %s in %s, not yet resent: %d%s"
            .formatted(
                sink.name(),
                topic,
                all.get(),
                selection.isGiven() ? ". Selected: " + summary.total() : ""));
    summary.lines().forEach(out::println);
    if (range.expired() > 0) {
      out.println("Up to " + range.expired() + " more have expired. " + AFTER_EXPIRY);
    }
    return summary;
  }

  /**
   * A group has one offset for a partition, and so cannot pass some letters and not others. Those
   * that stay pending go back to the topic's end.
   *
   * @return how many letters were given their outcome
   */
  private long settle(
      LetterRange range,
      Summary summary,
      Settler settler,
      Predicate<DeadLetter> suits,
      Function<DeadLetter, ProducerRecord<byte[], byte[]>> outcome) {
    if (summary.total() == 0 && selection.isGiven()) {
      return 0;
    }
    AtomicLong settled = new AtomicLong();
    try (PendingLetters pending = new PendingLetters(client, group, range)) {
      pending.read(
          err,
          (letters, next) -> {
            List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
            for (DeadLetter letter : own(letters)) {
              if (!selection.takes(letter) || !suits.test(letter)) {
                records.add(letter.again());
              } else if (settler.isFirst(letter)) {
                records.add(outcome.apply(letter));
                settled.incrementAndGet();
              }
            }
            settler.settle(records, next, pending.group());
          });
      // Letters that once went back end in a transaction's marker, which must not count as pending.
      settler.settle(List.of(), offsets(range.ends()), pending.group());
    }
    return settled.get();
  }

  private Optional<String> risk(Summary summary) {
    if (summary.total() > 0 && summary.futile() == summary.total()) {
      return Optional.of(
          "A resend cannot help any of these; see above for what will. To send them anyway, add --force.");
    }
    if (sink.writesCurrentState() && summary.old() > 0) {
      return Optional.of(
          summary.old()
              + " of these are about two days old or older. BigQuery forgets a delete after two days, so they could bring deleted rows back. Use --force and then spanline verify, or snapshot the table again.");
    }
    return Optional.empty();
  }

  private Optional<String> forgetsExpired(LetterRange range) {
    return range.expired() > 0 && sink.keepsWatermark()
        ? Optional.of(
            "The applied watermark would stop counting the expired letters, which the copy still lacks. "
                + AFTER_EXPIRY)
        : Optional.empty();
  }

  private List<DeadLetter> own(List<DeadLetter> letters) {
    return letters.stream().filter(letter -> letter.belongsTo(sink.name())).toList();
  }

  private static ProducerRecord<byte[], byte[]> resent(
      DeadLetter letter, @Nullable String otherTopic) {
    if (otherTopic != null) {
      return letter.resentTo(otherTopic, null);
    }
    DeadLetter.OriginalRecord origin = letter.origin().orElseThrow();
    return letter.resentTo(origin.topic(), origin.partition());
  }

  private static Map<TopicPartition, OffsetAndMetadata> offsets(Map<TopicPartition, Long> next) {
    return Map.copyOf(Maps.transformValues(next, OffsetAndMetadata::new));
  }
}
