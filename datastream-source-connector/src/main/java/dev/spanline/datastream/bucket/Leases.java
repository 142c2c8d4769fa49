package dev.spanline.datastream.bucket;

import com.google.api.gax.rpc.ApiException;
import com.google.cloud.pubsub.v1.SubscriptionAdminClient;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The messages that a task has pulled and not answered. Pub/Sub gives one to another reader when
 * its lease runs out, so an answer or a renewal that fails costs at most a repeat.
 */
final class Leases {
  private static final Logger LOG = LoggerFactory.getLogger(Leases.class);
  private static final int MOST_IDS_IN_A_CALL = 1_000;
  private static final int LEASE_SECONDS = 20;

  /** Well within the ten seconds that a subscription grants at the least. */
  private static final long RENEWAL_NANOS = Duration.ofSeconds(3).toNanos();

  private final SubscriptionAdminClient client;
  private final String subscription;
  private final Set<String> held = ConcurrentHashMap.newKeySet();
  private final BlockingQueue<String> acknowledged = new LinkedBlockingQueue<>();
  private final BlockingQueue<String> returned = new LinkedBlockingQueue<>();
  private long renewedAt = System.nanoTime();

  Leases(SubscriptionAdminClient client, String subscription) {
    this.client = client;
    this.subscription = subscription;
  }

  void hold(String id) {
    held.add(id);
  }

  int size() {
    return held.size() + acknowledged.size() + returned.size();
  }

  void acknowledge(String id) {
    if (held.remove(id)) {
      acknowledged.add(id);
    }
  }

  void handBack(String id) {
    if (held.remove(id)) {
      returned.add(id);
    }
  }

  void handAllBack() {
    held.forEach(this::handBack);
  }

  /** Tells Pub/Sub. For one thread. */
  void flush() {
    send(drain(acknowledged), ids -> client.acknowledge(subscription, ids));
    send(drain(returned), ids -> client.modifyAckDeadline(subscription, ids, 0));
    if (System.nanoTime() - renewedAt >= RENEWAL_NANOS) {
      renewedAt = System.nanoTime();
      send(List.copyOf(held), ids -> client.modifyAckDeadline(subscription, ids, LEASE_SECONDS));
    }
  }

  private static List<String> drain(BlockingQueue<String> queue) {
    List<String> ids = new ArrayList<>();
    queue.drainTo(ids);
    return ids;
  }

  private void send(List<String> ids, Consumer<List<String>> call) {
    try {
      Lists.partition(ids, MOST_IDS_IN_A_CALL).forEach(call);
    } catch (ApiException e) {
      LOG.debug("Some messages of {} will come again.", subscription, e);
    }
  }
}
