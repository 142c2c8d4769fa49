package dev.spanline.source.transport;

import com.google.spanner.v1.ExecuteSqlRequest;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One open query on a partition. It has no thread: the network's threads queue its messages and ask
 * for more while the budget allows, and the task's thread takes them.
 */
final class StreamQuery extends ClientCall.Listener<RawMessage> {
  /** Why a query takes no more messages. */
  sealed interface Stop {}

  /** The call has ended, well or badly. */
  record Closed(Status status) implements Stop {}

  /** It was shed or closed here, which is no failure. */
  record Cancelled() implements Stop {}

  private final ClientCall<ExecuteSqlRequest, RawMessage> call;
  private final ByteBudget.Account account;
  private final LongSupplier clock;
  private final Runnable wake;
  private final Deque<RawMessage> queue = new ArrayDeque<>();
  private @Nullable Stop stop;
  private long waitingSince;

  StreamQuery(
      ClientCall<ExecuteSqlRequest, RawMessage> call,
      ByteBudget.Account account,
      LongSupplier clock,
      Runnable wake) {
    this.call = call;
    this.account = account;
    this.clock = clock;
    this.wake = wake;
    this.waitingSince = clock.getAsLong();
  }

  void start(ExecuteSqlRequest request) {
    call.start(this, new Metadata());
    call.request(1);
    call.sendMessage(request);
    call.halfClose();
  }

  @Override
  public void onMessage(RawMessage message) {
    boolean charged;
    boolean paused;
    synchronized (this) {
      if (stop != null) {
        return;
      }
      charged = account.tryCharge(message.size());
      paused = account.isPaused();
      if (charged) {
        queue.add(message);
        waitingSince = clock.getAsLong();
      } else {
        stop = new Cancelled();
      }
    }
    if (!charged) {
      call.cancel("The reader has no room.", null);
    } else if (!paused) {
      call.request(1);
    }
    wake.run();
  }

  @Override
  public void onClose(Status status, Metadata trailers) {
    synchronized (this) {
      stop = stop == null ? new Closed(status) : stop;
    }
    wake.run();
  }

  synchronized @Nullable RawMessage take() {
    RawMessage message = queue.poll();
    if (message != null) {
      account.dequeue(message.size());
    }
    return message;
  }

  /** Null until the query has stopped and all its messages have been taken. */
  synchronized @Nullable Stop stop() {
    return queue.isEmpty() ? stop : null;
  }

  /** How long Spanner has left a request for a message unanswered. */
  synchronized long silentNanos() {
    return account.isPaused() ? 0 : clock.getAsLong() - waitingSince;
  }

  /** Asks for more if it is paused; {@code starved} says that its reader has nothing else to do. */
  void resume(boolean starved) {
    synchronized (this) {
      if (!account.tryResume(starved)) {
        return;
      }
      waitingSince = clock.getAsLong();
    }
    call.request(1);
  }

  void close() {
    synchronized (this) {
      stop = new Cancelled();
      queue.clear();
      account.releaseQuery();
    }
    call.cancel("The reader is done.", null);
  }
}
