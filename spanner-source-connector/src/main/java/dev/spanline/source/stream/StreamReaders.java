package dev.spanline.source.stream;

import dev.spanline.source.complete.CompletionReads;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.config.SourceMetrics;
import dev.spanline.source.lineage.Lineage;
import dev.spanline.source.lineage.StreamPartition;
import dev.spanline.source.lineage.Work;
import dev.spanline.source.parse.EventParser;
import dev.spanline.source.publish.ChangeRecords;
import dev.spanline.source.publish.PollBatch;
import dev.spanline.source.shape.ShapeFinder;
import dev.spanline.source.transport.ByteBudget;
import dev.spanline.source.transport.PartitionFeed;
import dev.spanline.source.transport.StreamEndpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps a reader on every partition that may run, and gives each its turn. */
public final class StreamReaders implements AutoCloseable {

  /** A thousand queries opened at once would all send before the budget could stop any. */
  private static final int MAX_OPENINGS_PER_TURN = 16;

  /** While busy partitions keep the buffer filled, the others still get a query this often. */
  private static final Duration OPENING_INTERVAL = Duration.ofMillis(100);

  private final SourceConfig config;
  private final StreamEndpoint endpoint;
  private final ShapeFinder finder;
  private final @Nullable CompletionReads completions;
  private final ChangeRecords records;
  private final SourceMetrics metrics;
  private final Runnable wake;
  private final ByteBudget budget;
  private final EventParser parser = new EventParser();
  private Map<String, PartitionReader> byId = new HashMap<>();
  private List<PartitionReader> readers = List.of();
  private int turn;
  private int openingTurn;
  private long lastOpening = System.nanoTime();

  public StreamReaders(
      SourceConfig config,
      StreamEndpoint endpoint,
      ShapeFinder finder,
      @Nullable CompletionReads completions,
      ChangeRecords records,
      SourceMetrics metrics,
      Runnable wake) {
    this.config = config;
    this.endpoint = endpoint;
    this.finder = finder;
    this.completions = completions;
    this.records = records;
    this.metrics = metrics;
    this.wake = wake;
    this.budget = new ByteBudget(config.bufferBytes(), metrics.bufferedBytes);
  }

  /** Reads the partitions among {@code runnable} from now on, and no others. */
  public void assign(Lineage lineage, List<Work> runnable) {
    Map<String, PartitionReader> kept = new LinkedHashMap<>();
    for (Work work : runnable) {
      if (work instanceof StreamPartition partition) {
        PartitionReader running = byId.remove(partition.id());
        kept.put(partition.id(), running == null ? open(partition, lineage) : running);
      }
    }
    byId.values().forEach(PartitionReader::close);
    byId = kept;
    readers = new ArrayList<>(kept.values());
  }

  /** Fills {@code out} with what has arrived, going on from where the last call stopped. */
  public void drainTo(PollBatch out) {
    for (int i = 0; i < readers.size() && !out.isFull(); i++) {
      turn = (turn + 1) % readers.size();
      readers.get(turn).drainTo(out);
    }
    openQueries();
  }

  @Override
  public void close() {
    readers.forEach(PartitionReader::close);
    finder.close();
    if (completions != null) {
      completions.close();
    }
  }

  private PartitionReader open(StreamPartition partition, Lineage lineage) {
    PartitionFeed feed =
        new PartitionFeed(partition, config, endpoint, budget, parser, System::nanoTime, wake);
    return new PartitionReader(partition, lineage, feed, finder, completions, records, metrics);
  }

  private void openQueries() {
    int allowed = 0;
    if (budget.isNearlyEmpty()) {
      allowed = MAX_OPENINGS_PER_TURN;
    } else if (System.nanoTime() - lastOpening > OPENING_INTERVAL.toNanos()) {
      allowed = 1;
    }
    for (int i = 0; i < readers.size() && allowed > 0; i++) {
      openingTurn = (openingTurn + 1) % readers.size();
      PartitionFeed feed = readers.get(openingTurn).feed();
      if (feed.needsQuery()) {
        feed.startQuery();
        lastOpening = System.nanoTime();
        allowed--;
      }
    }
  }
}
