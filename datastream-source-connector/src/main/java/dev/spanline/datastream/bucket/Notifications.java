package dev.spanline.datastream.bucket;

import com.google.api.core.ApiService;
import com.google.api.gax.batching.FlowControlSettings;
import com.google.cloud.pubsub.v1.AckReplyConsumer;
import com.google.cloud.pubsub.v1.MessageReceiver;
import com.google.cloud.pubsub.v1.Subscriber;
import com.google.common.primitives.Longs;
import com.google.protobuf.util.Timestamps;
import com.google.pubsub.v1.PubsubMessage;
import dev.spanline.datastream.config.FilesConfig;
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

  /** Tells of a file of this task. Pub/Sub repeats it until {@code acknowledge} is run. */
  public record Notice(String name, @Nullable Long generation, Runnable acknowledge) {}

  private final FilesConfig config;
  private final Predicate<String> owns;
  private final Consumer<Notice> notices;
  private final Consumer<Throwable> onFailure;
  private final Subscriber subscriber;
  private final Set<AckReplyConsumer> held = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean warnedOfOthers = new AtomicBoolean();
  private volatile boolean closed;

  /** Both consumers are called on Pub/Sub's threads, from {@link #start} on. */
  public Notifications(
      FilesConfig config,
      String subscription,
      Predicate<String> owns,
      Consumer<Notice> notices,
      Consumer<Throwable> onFailure) {
    this.config = config;
    this.owns = owns;
    this.notices = notices;
    this.onFailure = onFailure;
    PubSubLink link = new PubSubLink(config);
    MessageReceiver receiver = this::receive;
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
            onFailure.accept(
                new ConnectException(
                    "Cannot read %s at %s: %s. Check that it exists, and that the connector's account has roles/pubsub.subscriber on it."
                        .formatted(subscription, link.address(), failure.getMessage()),
                    failure));
          }
        },
        Runnable::run);
  }

  public synchronized void start() {
    if (!closed) {
      subscriber.startAsync();
    }
  }

  /** The client does not stop while it holds a message. */
  @Override
  public synchronized void close() {
    closed = true;
    subscriber.stopAsync();
    held.forEach(reply -> answer(reply, reply::nack));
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
      try {
        Long generation = Longs.tryParse(message.getAttributesOrDefault("objectGeneration", ""));
        notices.accept(new Notice(name, generation, () -> answer(reply, reply::ack)));
      } catch (RuntimeException e) {
        onFailure.accept(e);
      }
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
    // A message is published after its file was created.
    return message.getAttributesOrDefault("eventType", "").equals("OBJECT_FINALIZE")
        && config.wants(name)
        && Timestamps.toMillis(message.getPublishTime()) >= config.start();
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
