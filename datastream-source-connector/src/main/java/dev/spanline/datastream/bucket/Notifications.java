package dev.spanline.datastream.bucket;

import com.google.cloud.pubsub.v1.SubscriptionAdminClient;
import com.google.common.base.Throwables;
import com.google.common.primitives.Longs;
import com.google.protobuf.util.Timestamps;
import com.google.pubsub.v1.PubsubMessage;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.PullResponse;
import com.google.pubsub.v1.ReceivedMessage;
import dev.spanline.common.Backoff;
import dev.spanline.common.Rfc3339;
import dev.spanline.common.Threads;
import dev.spanline.common.TokenFailures;
import dev.spanline.datastream.config.FilesConfig;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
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
 *
 * <p>It uses plain pulls. The client's streaming {@code Subscriber} hides outages, gives up when a
 * token cannot be fetched, and keeps dropping its stream to the emulator, which then strands
 * messages.
 */
public final class Notifications implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Notifications.class);
  private static final int MOST_HELD = 2_000;
  private static final int MOST_IN_A_PULL = 200;
  private static final int LOOK_UP_THREADS = 4;
  private static final long PAUSE_MILLIS = 100;
  private static final long LONGEST_HOLD_MILLIS = 5_000;
  private static final Set<Status.Code> TRANSIENT =
      EnumSet.of(
          Status.Code.UNAVAILABLE,
          Status.Code.INTERNAL,
          Status.Code.UNKNOWN,
          Status.Code.ABORTED,
          Status.Code.CANCELLED,
          Status.Code.RESOURCE_EXHAUSTED);

  /**
   * Tells of a file of this task. Pub/Sub repeats it until {@code acknowledge} is run.
   *
   * @param time of the upload's end, in milliseconds since 1970
   */
  public record Notice(String name, @Nullable Long generation, long time, Runnable acknowledge) {}

  private final FilesConfig config;
  private final String subscription;
  private final Predicate<String> owns;
  private final Consumer<Notice> notices;
  private final Consumer<String> onRetry;
  private final PubSubLink link;
  private final SubscriptionAdminClient client;
  private final Leases leases;
  private final ScheduledExecutorService keeper =
      Executors.newSingleThreadScheduledExecutor(Threads.daemons("spanline-leases-%d"));
  private final ExecutorService lookUps =
      Executors.newFixedThreadPool(LOOK_UP_THREADS, Threads.daemons("spanline-notices-%d"));
  private final AtomicBoolean warnedOfOthers = new AtomicBoolean();

  /** {@code notices} is called on several threads, and may block. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public Notifications(
      FilesConfig config,
      String subscription,
      Predicate<String> owns,
      Consumer<Notice> notices,
      Consumer<String> onRetry) {
    this.config = config;
    this.subscription = subscription;
    this.owns = owns;
    this.notices = notices;
    this.onRetry = onRetry;
    link = new PubSubLink(config);
    client = link.open();
    leases = new Leases(client, subscription);
    keeper.scheduleWithFixedDelay(leases::flush, PAUSE_MILLIS, PAUSE_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** Returns when its thread is interrupted, and throws if something lasting is wrong. */
  public void follow() {
    try {
      while (true) {
        List<Future<?>> handled = new ArrayList<>();
        for (ReceivedMessage received :
            leases.size() < MOST_HELD ? pull() : List.<ReceivedMessage>of()) {
          leases.hold(received.getAckId());
          handled.add(lookUps.submit(() -> receive(received.getMessage(), received.getAckId())));
        }
        for (Future<?> one : handled) {
          one.get();
        }
        // Other tasks get the first chance at what was handed back.
        Thread.sleep(handled.size() < MOST_IN_A_PULL ? 2 * PAUSE_MILLIS : 0);
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof ConnectException known
          ? known
          : new ConnectException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Does not wait for the last answers to reach Pub/Sub. */
  @Override
  public void close() {
    lookUps.shutdownNow();
    keeper.execute(
        () -> {
          leases.handAllBack();
          leases.flush();
          client.shutdownNow();
        });
    keeper.shutdown();
  }

  private List<ReceivedMessage> pull() throws InterruptedException {
    for (int failures = 1; ; failures++) {
      Future<PullResponse> answer =
          client
              .pullCallable()
              .futureCall(
                  PullRequest.newBuilder()
                      .setSubscription(subscription)
                      .setMaxMessages(MOST_IN_A_PULL)
                      .build());
      try {
        return answer.get().getReceivedMessagesList();
      } catch (ExecutionException e) {
        Status status = Status.fromThrowable(e);
        if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
          return List.of();
        }
        String failure =
            "Cannot read %s at %s: %s, %s."
                .formatted(
                    subscription,
                    link.address(),
                    status.getCode(),
                    Throwables.getRootCause(e).getMessage());
        if (!TRANSIENT.contains(status.getCode())
            && !(status.getCode() == Status.Code.UNAUTHENTICATED && TokenFailures.isOutage(e))) {
          throw new ConnectException(
              failure
                  + " Check that it exists, and that the connector's account has roles/pubsub.subscriber on it.",
              e);
        }
        onRetry.accept(failure);
        Thread.sleep(Backoff.TRANSIENT.after(failures).toMillis());
      } finally {
        answer.cancel(true);
      }
    }
  }

  private void receive(PubsubMessage message, String id) {
    String name = message.getAttributesOrDefault("objectId", "");
    if (!tellsOfWantedFile(message, name)) {
      leases.acknowledge(id);
    } else if (owns.test(name)) {
      Long generation = Longs.tryParse(message.getAttributesOrDefault("objectGeneration", ""));
      notices.accept(new Notice(name, generation, timeOf(message), () -> leases.acknowledge(id)));
    } else {
      // The older it is, the later: its owner may be busy or down, and it should not circle at
      // speed.
      long age = System.currentTimeMillis() - Timestamps.toMillis(message.getPublishTime());
      CompletableFuture.delayedExecutor(
              Math.min(age / 20, LONGEST_HOLD_MILLIS), TimeUnit.MILLISECONDS)
          .execute(() -> leases.handBack(id));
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
}
