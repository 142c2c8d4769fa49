package dev.spanline.source.stream;

import com.google.protobuf.Value;
import com.google.spanner.v1.ExecuteSqlRequest;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.lineage.Nanos;
import dev.spanline.source.lineage.StreamPartition;
import dev.spanline.source.lineage.StreamPartition.Child;
import dev.spanline.source.spanner.Failures;
import dev.spanline.source.spanner.RowAssembler;
import dev.spanline.source.spanner.Sql;
import dev.spanline.source.spanner.Unparsed;
import dev.spanline.source.stream.StreamEvent.Children;
import dev.spanline.source.task.Reading;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * The events of one partition, through as many queries as it takes. Each new query starts at the
 * last timestamp received, so events can repeat. The last event, and the only one of its kind, is
 * {@link Children}: it is passed on when the query that sent the children has ended well.
 */
final class PartitionFeed {
  /** An event, and the bytes to give back to the budget when it has been dealt with. */
  record Item(StreamEvent event, long bytes) {}

  private final String token;
  private final Reading reading;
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

  PartitionFeed(StreamPartition partition, Reading reading, ByteBudget budget, EventParser parser) {
    this.token = partition.token();
    this.received = partition.time();
    this.reading = reading;
    this.budget = budget;
    this.parser = parser;
    this.maxRecordBytes = reading.config().recordBytes();
    this.stallNanos = reading.config().stallTimeout().toNanos();
  }

  boolean needsQuery() {
    return query == null && !finished && items.isEmpty() && System.nanoTime() - retryAt >= 0;
  }

  void startQuery() {
    queriedFrom = received;
    SourceConfig config = reading.config();
    Sql sql =
        reading
            .catalog()
            .dialect()
            .streamQuery(reading.catalog().stream(), token, received, config.heartbeatInterval());
    try {
      ExecuteSqlRequest request = reading.database().requestIfReady(sql);
      if (request != null) {
        query = new StreamQuery(reading.database().newQueryCall(), token, budget, reading.wake());
        query.start(request);
      }
    } catch (StatusRuntimeException e) {
      retryOrFail(e.getStatus());
    }
  }

  /** The next event, which stays first until it is {@link #remove}d; null if none has come. */
  @Nullable Item peek() {
    while (items.isEmpty() && query != null) {
      Unparsed message = query.take();
      if (message == null) {
        checkEnding(query);
        break;
      }
      parse(message, query);
    }
    return items.peek();
  }

  void remove() {
    items.remove();
  }

  /** Lets a paused query go on; {@code idle} says that the caller holds no events either. */
  void demand(boolean idle) {
    if (query != null) {
      query.resume(idle && items.isEmpty());
    }
  }

  void close() {
    budget.leaveLine(token);
    dropQuery();
    items.forEach(item -> budget.add(-item.bytes));
    items.clear();
  }

  private void parse(Unparsed message, StreamQuery from) {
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
    if (!Failures.isTransient(status) && received == queriedFrom) {
      throw lasting(status);
    }
    retryAt = System.nanoTime() + reading.database().noteFailure(status, ++failures).toNanos();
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

  private ConnectException lasting(Status status) {
    String stream = reading.catalog().stream();
    if (Failures.isRefusedAccess(status)) {
      return new ConnectException(
          "Spanner refuses to let the connector read change stream %s (%s). It needs spanner.databases.select, or a database role with SELECT on the stream and EXECUTE on its read function."
              .formatted(stream, Failures.describe(status)));
    }
    return new ConnectException(
        "Change stream %s cannot be read from %s (%s). If that time is older than the stream's retention, or the stream was dropped and made again, the changes from then until the stream's oldest record were missed. To recover, stop the connector, give {\"task\": 0} the offset {\"rewind\": \"<a time that the stream holds>\"}, and set %s=.* to publish the current rows again; rows deleted in the gap must be removed downstream."
            .formatted(
                stream,
                Nanos.text(received),
                Failures.describe(status),
                SourceConfig.REQUEST_TABLES));
  }
}
