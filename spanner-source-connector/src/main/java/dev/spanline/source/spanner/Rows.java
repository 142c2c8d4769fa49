package dev.spanline.source.spanner;

import com.google.protobuf.Value;
import com.google.spanner.v1.PartialResultSet;
import com.google.spanner.v1.ResultSetMetadata;
import dev.spanline.source.transport.RowAssembler;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The rows of one read or query, for a thread that may block. It reads one message ahead. */
public final class Rows implements AutoCloseable {
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(5);

  private final ClientCall<?, PartialResultSet> call;
  private final BlockingQueue<Object> arrivals = new LinkedBlockingQueue<>();
  private final RowAssembler assembler = new RowAssembler();
  private final Deque<List<Value>> ready = new ArrayDeque<>();
  private boolean ended;

  <Q> Rows(ClientCall<Q, PartialResultSet> call, Q request) {
    this.call = call;
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(PartialResultSet message) {
            arrivals.add(message);
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            arrivals.add(status);
          }
        },
        new Metadata());
    call.request(1);
    call.sendMessage(request);
    call.halfClose();
  }

  /** The next row, or null after the last. A failed call throws StatusRuntimeException. */
  public @Nullable List<Value> next() {
    while (ready.isEmpty() && !ended) {
      Object arrival = await();
      if (arrival instanceof PartialResultSet message) {
        call.request(1);
        ready.addAll(assembler.add(message));
      } else {
        ended = true;
        Status status = (Status) arrival;
        if (!status.isOk()) {
          throw status.asRuntimeException();
        }
      }
    }
    return ready.poll();
  }

  /** Known once {@link #next} has returned. */
  public ResultSetMetadata metadata() {
    return assembler.metadata();
  }

  /** About the bytes that a row took on the wire. */
  public static long sizeOf(List<Value> row) {
    long size = 0;
    for (Value value : row) {
      size += 8 + value.getStringValue().length();
      if (value.hasListValue()) {
        size += sizeOf(value.getListValue().getValuesList());
      }
    }
    return size;
  }

  @Override
  public void close() {
    if (!ended) {
      call.cancel("No more rows are needed.", null);
    }
  }

  private Object await() {
    try {
      Object arrival = arrivals.poll(LONGEST_SILENCE.toSeconds(), TimeUnit.SECONDS);
      if (arrival == null) {
        throw Status.DEADLINE_EXCEEDED.withDescription("The read stalled.").asRuntimeException();
      }
      return arrival;
    } catch (InterruptedException e) {
      throw DatabaseReader.stopping();
    }
  }
}
