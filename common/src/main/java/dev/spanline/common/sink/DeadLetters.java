package dev.spanline.common.sink;

import dev.spanline.common.TaskMetrics;
import dev.spanline.common.config.TextRules;
import dev.spanline.common.config.Validation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Sends a bad record to Connect's dead-letter topic, or stops the task if there is none.
 *
 * <p>Connect commits a record's offset even if Kafka refuses its dead letter. So {@link
 * AbstractSinkTask} calls {@link #confirm} after each {@code put}, and commits nothing unless
 * {@link #allowCommit}.
 */
public final class DeadLetters {
  private static final String TOLERANCE = "errors.tolerance";
  public static final String TOPIC = "errors.deadletterqueue.topic.name";
  private static final String PRODUCER_LIMIT = "producer.override.max.request.size";

  private record Letter(HeldRecord record, Future<Void> acknowledged) {}

  private final Deque<Letter> unconfirmed = new ArrayDeque<>();
  private final @Nullable ErrantRecordReporter reporter;
  private final DeadLetterProducer producer;
  private final String topic;
  private final LongAdder sent;

  public DeadLetters(SinkTaskContext context, Map<String, String> settings, TaskMetrics metrics) {
    this.topic = TextRules.given(settings, TOPIC);
    // Connect also offers a reporter when errors are only logged, and that one drops the record.
    boolean kept = "all".equalsIgnoreCase(TextRules.given(settings, TOLERANCE)) && !topic.isEmpty();
    this.reporter = kept ? context.errantRecordReporter() : null;
    this.producer = new DeadLetterProducer(settings, reporter);
    this.sent = metrics.counter("dead-letters-total", "Records sent to the dead-letter topic.");
  }

  /** Refuses the one combination under which Connect itself would drop records. */
  public static void validate(Validation validation) {
    if (validation.given(TOLERANCE).equalsIgnoreCase("all") && !validation.isGiven(TOPIC)) {
      validation.reject(
          TOLERANCE,
          "With 'all' and no dead-letter topic, bad records would be lost. Set "
              + TOPIC
              + ", or use 'none'.");
    }
  }

  /** Throws if there is no dead-letter topic, so call this before the record is released. */
  public void report(HeldRecord record, BadRecordException problem) {
    if (record.isRevoked() || !record.markDeadLettered()) {
      return;
    }
    String message =
        "The record at %s cannot be written. %s".formatted(record, problem.getMessage());
    if (reporter == null) {
      throw new DataException(
          "%s To send such records to a dead-letter topic and continue, set %s=all and %s."
              .formatted(message, TOLERANCE, TOPIC));
    }
    unconfirmed.add(
        new Letter(record, reporter.report(record.record(), new DataException(message))));
  }

  /** Waits until Kafka has every reported letter, and throws if it has refused one. */
  public void confirm() {
    // A refused letter stays at the head, and so blocks every later commit.
    for (Letter letter = unconfirmed.peek(); letter != null; letter = unconfirmed.peek()) {
      await(letter);
      unconfirmed.remove();
      sent.increment();
    }
    if (producer.hasFailed()) {
      throw new ConnectException(
          ("Kafka refused the dead letter of a record that a converter or a transform had rejected,"
                  + " so the task stops before that record's offset is committed. The worker's log"
                  + " has Kafka's reason under \"Could not produce message to dead letter queue\"."
                  + " If the letter is too large, raise %s on the connector and max.message.bytes"
                  + " on the topic %s. Then restart the task.")
              .formatted(PRODUCER_LIMIT, topic));
    }
    if (producer.hasVanished()) {
      throw new ConnectException(
          "The worker has removed the MBeans of this task's dead-letter producer, so no offset can"
              + " be known to be safe. Restart the task.");
    }
  }

  /** Whether every dead letter so far, Connect's own included, is known to be in Kafka. */
  boolean allowCommit() {
    return unconfirmed.isEmpty() && producer.awaitIdle() && !producer.hasFailed();
  }

  private void await(Letter letter) {
    try {
      letter.acknowledged().get();
    } catch (ExecutionException e) {
      throw new ConnectException(
          ("The bad record at %s did not reach the dead-letter topic %s, so the task stops before"
                  + " its offset is committed. %s Then restart the task.")
              .formatted(letter.record(), topic, remedy(e.getCause())),
          e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while a dead letter was being sent.", e);
    }
  }

  private static String remedy(@Nullable Throwable refusal) {
    if (!(refusal instanceof RecordTooLargeException)) {
      return "Repair what Kafka reports: " + refusal + ".";
    }
    // The producer names the setting that it enforces; the broker names none.
    String reason = String.valueOf(refusal.getMessage());
    String limit = "max.message.bytes on that topic";
    if (reason.contains("max.request.size")) {
      limit = PRODUCER_LIMIT + " on the connector, and " + limit;
    } else if (reason.contains("buffer.memory")) {
      limit = "producer.override.buffer.memory on the connector, and " + limit;
    }
    return "With Connect's error headers it is too large: raise " + limit + ".";
  }
}
