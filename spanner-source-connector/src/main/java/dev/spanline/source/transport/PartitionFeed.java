package dev.spanline.source.transport;

import com.google.protobuf.Value;
import com.google.spanner.v1.ExecuteSqlRequest;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.lineage.StreamPartition;
import dev.spanline.source.lineage.StreamPartition.Child;
import dev.spanline.source.parse.EventParser;
import dev.spanline.source.parse.StreamEvent;
import dev.spanline.source.parse.StreamEvent.Children;
import dev.spanline.source.time.Nanos;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * The events of one partition, through as many queries as it takes. Each new query starts at the
 * last timestamp received, so events can repeat. The last event, and the only one of its kind, is
 * {@link Children}: it is passed on when the query that sent the children has ended well.
 */
public final class PartitionFeed {
  /** An event, and the bytes to give back to the budget when it has been dealt with. */
  public record Item(StreamEvent event, long bytes) {}

  private final String token;
  private final StreamEndpoint endpoint;
  private final Runnable wake;
  private final ByteBudget budget;
  private final EventParser parser;
  private final long stallNanos;
  private final long maxRecordBytes;
  private final Deque<Item> items = new ArrayDeque<>();
  private final List<Child> children = new ArrayList<>();
  private @Nullable StreamQuery query;
  private RowAssembler assembler = new RowAssembler();
  private long unassignedBytes;
  private long received;
  private long queriedFrom;
  private int failures;
  private long retryAt = System.nanoTime();
  private boolean finished;

  public PartitionFeed(
      StreamPartition partition,
      SourceConfig config,
      StreamEndpoint endpoint,
      ByteBudget budget,
      EventParser parser,
      Runnable wake) {
    this.token = partition.token();
    this.received = partition.time();
    this.endpoint = endpoint;
    this.wake = wake;
    this.budget = budget;
    this.parser = parser;
    this.maxRecordBytes = config.recordBytes();
    this.stallNanos = config.stallTimeout().toNanos();
  }

  public boolean needsQuery() {
    return query == null && !finished && items.isEmpty() && System.nanoTime() - retryAt >= 0;
  }

  public void startQuery() {
    queriedFrom = received;
    try {
      ExecuteSqlRequest request = endpoint.request(token, received);
      if (request != null) {
        query = new StreamQuery(endpoint.newCall(), token, budget, wake);
        query.start(request);
      }
    } catch (StatusRuntimeException e) {
      retryOrFail(e.getStatus());
    }
  }

  /** The next event, which stays first until it is {@link #remove}d; null if none has come. */
  public @Nullable Item peek() {
    while (items.isEmpty() && query != null) {
      RawMessage message = query.take();
      if (message == null) {
        checkEnding(query);
        break;
      }
      parse(message, query);
    }
    return items.peek();
  }

  public void remove() {
    items.remove();
  }

  /** Lets a paused query go on; {@code idle} says that the caller holds no events either. */
  public void demand(boolean idle) {
    if (query != null) {
      query.resume(idle && items.isEmpty());
    }
  }

  public void close() {
    budget.leaveLine(token);
    dropQuery();
    items.forEach(item -> budget.add(-item.bytes));
    items.clear();
  }

  private void parse(RawMessage message, StreamQuery from) {
    unassignedBytes += message.size();
    List<StreamEvent> events = new ArrayList<>();
    for (List<Value> row : assembler.add(message.parse())) {
      try {
        events.addAll(parser.parse(assembler.metadata().getRowType(), row));
      } catch (DataException e) {
        throw new DataException("After " + Nanos.text(received) + ": " + e.getMessage());
      }
    }
    if (!events.isEmpty()) {
      budget.endOverdraft(from);
    } else if (unassignedBytes > maxRecordBytes) {
      throw new DataException(
          "The change stream's record after %s is larger than %s=%d. Raise that, and give the worker about five times as much heap."
              .formatted(Nanos.text(received), SourceConfig.RECORD_BYTES, maxRecordBytes));
    }
    for (int i = 0; i < events.size(); i++) {
      StreamEvent event = events.get(i);
      if (event instanceof Children announced) {
        children.addAll(announced.children());
        continue;
      }
      if (event.time() > received) {
        received = event.time();
        failures = 0;
        budget.leaveLine(token);
      }
      long bytes = unassignedBytes / (events.size() - i);
      unassignedBytes -= bytes;
      items.add(new Item(event, bytes));
    }
  }

  private void checkEnding(StreamQuery open) {
    Status ending = open.ending();
    if (ending == null) {
      if (open.silentNanos() > stallNanos) {
        retryOrFail(Status.DEADLINE_EXCEEDED);
      }
    } else if (open.wasShed()) {
      budget.joinLine(token);
      dropQuery();
    } else if (!ending.isOk()) {
      retryOrFail(ending);
    } else if (children.isEmpty()) {
      // Only child records finish a partition; this query just stopped early.
      retryOrFail(Status.CANCELLED);
    } else {
      items.add(new Item(new Children(children.get(0).start(), List.copyOf(children)), 0));
      finished = true;
      budget.leaveLine(token);
      dropQuery();
    }
  }

  private void retryOrFail(Status status) {
    budget.leaveLine(token);
    dropQuery();
    // A query can outlive what it began with, such as its token, so only a new one proves an error.
    if (received == queriedFrom) {
      endpoint.requireTransient(status, received);
    }
    retryAt = System.nanoTime() + endpoint.noteFailure(status, ++failures).toNanos();
  }

  private void dropQuery() {
    if (query != null) {
      query.close();
      query = null;
    }
    budget.add(-unassignedBytes);
    unassignedBytes = 0;
    assembler = new RowAssembler();
    children.clear();
  }
}
