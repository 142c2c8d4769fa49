package dev.spanline.common.sink;

import com.google.common.collect.Sets;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.IllegalWorkerStateException;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The partitions that a task has paused.
 *
 * <p>A worker keeps its own list of them, and prunes it only at the end of a rebalance. So a
 * revoked partition comes back paused if the same rebalance returns it, and running if a later one
 * does. Resuming each partition as it leaves makes both cases the same.
 */
public final class PausedPartitions {
  private static final Logger LOG = LoggerFactory.getLogger(PausedPartitions.class);

  private final Set<TopicPartition> paused = new HashSet<>();
  private final SinkTaskContext context;

  public PausedPartitions(SinkTaskContext context) {
    this.context = context;
  }

  /** Pauses these partitions, which must be assigned, and resumes all others. */
  public void pauseOnly(Set<TopicPartition> wanted) {
    resume(List.copyOf(Sets.difference(paused, wanted)));
    if (paused.addAll(wanted)) {
      context.pause(wanted.toArray(TopicPartition[]::new));
    }
  }

  /** Call this for partitions that are revoked. */
  public void resume(Collection<TopicPartition> partitions) {
    TopicPartition[] resumed =
        partitions.stream().filter(paused::remove).toArray(TopicPartition[]::new);
    try {
      if (resumed.length > 0) {
        context.resume(resumed);
      }
    } catch (IllegalWorkerStateException e) {
      LOG.debug(
          "A partition had been revoked from the consumer; the worker has still unlisted it.", e);
    }
  }

  public int size() {
    return paused.size();
  }
}
