package dev.spanline.source.transport;

import com.google.spanner.v1.ExecuteSqlRequest;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * One open query on a partition. It has no thread: the network's threads queue its messages and ask
 * for more while the budget allows, and the task's thread takes them.
 */
final class StreamQuery extends ClientCall.Listener<RawMessage> {
  private static final long MAX_QUEUED_BYTES = 1 << 20;

  /** What a query may hold whatever the budget says, so that busy ones do not disturb idle ones. */
  private static final long ALLOWANCE_BYTES = 4 << 10;

  private final ClientCall<ExecuteSqlRequest, RawMessage> call;
  private final String token;
  private final ByteBudget budget;
  private final Runnable wake;
  private final Deque<RawMessage> queue = new ArrayDeque<>();
  private long queuedBytes;
  private boolean paused;
  private boolean shed;
  private @Nullable Status ending;
  private long waitingSince = System.nanoTime();

  StreamQuery(
      ClientCall<ExecuteSqlRequest, RawMessage> call,
      String token,
      ByteBudget budget,
      Runnable wake) {
    this.token = token;
    this.call = call;
    this.budget = budget;
    this.wake = wake;
  }

  /** The token of its partition. */
  String token() {
    return token;
  }

  void start(ExecuteSqlRequest request) {
    call.start(this, new Metadata());
    call.request(1);
    call.sendMessage(request);
    call.halfClose();
  }

  @Override
  public void onMessage(RawMessage message) {
    boolean refused;
    boolean more = false;
    synchronized (this) {
      if (ending != null) {
        return;
      }
      refused = queuedBytes + message.size() > ALLOWANCE_BYTES && budget.refuses(this);
      if (refused) {
        shed = true;
        ending = Status.CANCELLED;
      } else {
        more = enqueue(message);
      }
    }
    if (refused) {
      call.cancel("The reader has no room.", null);
    } else if (more) {
      call.request(1);
    }
    wake.run();
  }

  @Override
  public void onClose(Status status, Metadata trailers) {
    synchronized (this) {
      ending = ending == null ? status : ending;
    }
    wake.run();
  }

  /** The next message. Its bytes stay charged to the budget, for the caller to give back. */
  synchronized @Nullable RawMessage take() {
    RawMessage message = queue.poll();
    if (message != null) {
      queuedBytes -= message.size();
    }
    return message;
  }

  /** How the query ended, once all its messages have been taken. */
  synchronized @Nullable Status ending() {
    return queue.isEmpty() ? ending : null;
  }

  /** Whether it was cancelled for lack of room, which is no failure. */
  synchronized boolean wasShed() {
    return shed;
  }

  /** How long Spanner has left a request for a message unanswered. */
  synchronized long silentNanos() {
    return paused ? 0 : System.nanoTime() - waitingSince;
  }

  /** Asks for more if it is paused; {@code starved} says that its reader has nothing else to do. */
  void resume(boolean starved) {
    synchronized (this) {
      boolean wanted = paused && queue.isEmpty();
      if (!wanted || !(budget.hasRoom() || (starved && budget.tryOverdraft(this)))) {
        return;
      }
      unpause();
    }
    call.request(1);
  }

  void close() {
    synchronized (this) {
      ending = Status.CANCELLED;
      budget.add(-queuedBytes);
      queuedBytes = 0;
      queue.clear();
      unpause();
    }
    budget.endOverdraft(this);
    call.cancel("The reader is done.", null);
  }

  private boolean enqueue(RawMessage message) {
    queue.add(message);
    queuedBytes += message.size();
    budget.add(message.size());
    waitingSince = System.nanoTime();
    paused = queuedBytes > (budget.hasRoom() ? MAX_QUEUED_BYTES : ALLOWANCE_BYTES);
    if (paused) {
      budget.addPaused(1);
    }
    return !paused;
  }

  private void unpause() {
    if (paused) {
      budget.addPaused(-1);
      paused = false;
      waitingSince = System.nanoTime();
    }
  }
}
