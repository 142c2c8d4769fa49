package dev.spanline.datastream.bucket;

import com.google.api.core.ApiService;
import com.google.api.gax.batching.FlowControlSettings;
import com.google.cloud.pubsub.v1.AckReplyConsumer;
import com.google.cloud.pubsub.v1.MessageReceiver;
import com.google.cloud.pubsub.v1.Subscriber;
import com.google.common.primitives.Longs;
import com.google.protobuf.util.Timestamps;
import com.google.pubsub.v1.PubsubMessage;
import dev.spanline.common.Backoff;
import dev.spanline.common.Rfc3339;
import dev.spanline.common.TokenFailures;
import dev.spanline.datastream.config.FilesConfig;
import io.grpc.Status;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The bucket's notifications of new files. Pub/Sub gives each to any one task, and a task hands
 * back those of other tasks' files: the owner could not know that such a file was read, and would
 * read it again after its next listing.
 */
public final class Notifications implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Notifications.class);
  private static final long MOST_HELD = 1_000;
  private static final long LONGEST_HOLD_MILLIS = 5_000;

  /**
   * Tells of a file of this task. Pub/Sub repeats it until {@code acknowledge} is run. {@code time}
   * is that of its upload's end, in milliseconds since 1970.
   */
  public record Notice(String name, @Nullable Long generation, long time, Runnable acknowledge) {}

  private final FilesConfig config;
  private final Predicate<String> owns;
  private final Consumer<Notice> notices;
  private final Consumer<Throwable> onFailure;
  private final Consumer<String> onRetry;
  private final String subscription;
  private @Nullable Subscriber subscriber;
  private final Set<AckReplyConsumer> held = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean warnedOfOthers = new AtomicBoolean();
  private volatile boolean closed;

  /** The consumers are called on Pub/Sub's threads, from {@link #start} on. */
  public Notifications(
      FilesConfig config,
      String subscription,
      Predicate<String> owns,
      Consumer<Notice> notices,
      Consumer<String> onRetry,
      Consumer<Throwable> onFailure) {
    this.config = config;
    this.owns = owns;
    this.notices = notices;
    this.onFailure = onFailure;
    this.onRetry = onRetry;
    this.subscription = subscription;
  }

  public synchronized void start() {
    if (closed) {
      return;
    }
    PubSubLink link = new PubSubLink(config);
    MessageReceiver receiver = (message, reply) -> reportingFailure(() -> receive(message, reply));
    subscriber =
        Subscriber.newBuilder(subscription, receiver)
            .setChannelProvider(link.channels())
            .setCredentialsProvider(link.credentials())
            .setFlowControlSettings(
                FlowControlSettings.newBuilder().setMaxOutstandingElementCount(MOST_HELD).build())
            .build();
    subscriber.addListener(
        new ApiService.Listener() {
          @Override
          public void failed(ApiService.State from, Throwable failure) {
            recover(
                "Cannot read %s at %s: %s."
                    .formatted(subscription, link.address(), failure.getMessage()),
                failure);
          }
        },
        Runnable::run);
    subscriber.startAsync();
  }

  /** The client does not stop while it holds a message. */
  @Override
  public synchronized void close() {
    closed = true;
    if (subscriber != null) {
      subscriber.stopAsync();
    }
    held.forEach(reply -> answer(reply, reply::nack));
  }

  /** The client retries outages by itself, but not those of the server that gives it tokens. */
  private void recover(String what, Throwable failure) {
    if (closed) {
      return;
    }
    if (Status.fromThrowable(failure).getCode() == Status.Code.UNAUTHENTICATED
        && TokenFailures.isOutage(failure)) {
      onRetry.accept(what);
      CompletableFuture.delayedExecutor(
              Backoff.TRANSIENT.longest().toMillis(), TimeUnit.MILLISECONDS)
          .execute(() -> reportingFailure(this::start));
    } else {
      onFailure.accept(
          new ConnectException(
              what
                  + " Check that it exists, and that the connector's account has roles/pubsub.subscriber on it.",
              failure));
    }
  }

  private void reportingFailure(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      onFailure.accept(e);
    }
  }

  private void receive(PubsubMessage message, AckReplyConsumer reply) {
    held.add(reply);
    String name = message.getAttributesOrDefault("objectId", "");
    if (closed) {
      answer(reply, reply::nack);
    } else if (!tellsOfWantedFile(message, name)) {
      answer(reply, reply::ack);
    } else if (!owns.test(name)) {
      handBack(message, reply);
    } else {
      Long generation = Longs.tryParse(message.getAttributesOrDefault("objectGeneration", ""));
      notices.accept(
          new Notice(name, generation, timeOf(message), () -> answer(reply, reply::ack)));
    }
  }

  private boolean tellsOfWantedFile(PubsubMessage message, String name) {
    String bucket = message.getAttributesOrDefault("bucketId", "");
    if (!bucket.equals(config.path().bucket()) || !name.startsWith(config.path().prefix())) {
      if (!warnedOfOthers.getAndSet(true)) {
        LOG.warn(
            "The subscription has messages that are not about {}, such as of gs://{}/{}. They are acknowledged, so no other reader gets them. Check {}.",
            config.path(),
            bucket,
            name,
            FilesConfig.PATH);
      }
      return false;
    }

    return message.getAttributesOrDefault("eventType", "").equals("OBJECT_FINALIZE")
        && config.wants(name)
        && timeOf(message) >= config.start();
  }

  private static long timeOf(PubsubMessage message) {
    String time = message.getAttributesOrDefault("eventTime", "");
    return time.isEmpty()
        ? Timestamps.toMillis(message.getPublishTime())
        : Rfc3339.parse(time).toEpochMilli();
  }

  /**
   * The older it is, the later: its owner may be busy or down, and it should not circle at speed.
   */
  private void handBack(PubsubMessage message, AckReplyConsumer reply) {
    long age = System.currentTimeMillis() - Timestamps.toMillis(message.getPublishTime());
    CompletableFuture.delayedExecutor(
            Math.min(age / 20, LONGEST_HOLD_MILLIS), TimeUnit.MILLISECONDS)
        .execute(() -> answer(reply, reply::nack));
  }

  private void answer(AckReplyConsumer reply, Runnable how) {
    if (held.remove(reply)) {
      how.run();
    }
  }
}
