package dev.spanline.source.spanner;

import com.google.cloud.spanner.SpannerException;
import com.google.common.base.Throwables;
import com.google.rpc.RetryInfo;
import dev.spanline.common.Backoff;
import dev.spanline.common.Calls;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.common.spanner.SpannerSettings;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.ProtoUtils;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Retries requests without limit, and shows that in a metric and the log. As an interceptor it also
 * shows the retries that Google's client makes by itself. Safe for use by many threads.
 */
final class RequestRetries implements ClientInterceptor {
  private static final Logger LOG = LoggerFactory.getLogger(RequestRetries.class);
  private static final Metadata.Key<RetryInfo> RETRY_DELAY =
      ProtoUtils.keyForProto(RetryInfo.getDefaultInstance());

  private final SpannerSettings settings;
  private final Runnable onRetry;
  private final AtomicInteger interceptedFailures = new AtomicInteger();

  RequestRetries(SpannerSettings settings, Runnable onRetry) {
    this.settings = settings;
    this.onRetry = onRetry;
  }

  /** Calls until there is an answer or another kind of error, waiting longer after each failure. */
  <T> T run(Supplier<T> call, Predicate<Status> retriable) {
    for (int failures = 1; ; failures++) {
      try {
        return call.get();
      } catch (SpannerException | StatusRuntimeException e) {
        // Google's client can report an interrupt as a cause alone, with the thread's flag cleared.
        if (Throwables.getCausalChain(e).stream()
            .anyMatch(InterruptedException.class::isInstance)) {
          throw stopping();
        }
        Status status = SpannerErrors.statusOf(e);
        if (!retriable.test(status) || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        pause(noteFailure(status, failures));
      }
    }
  }

  /** Accounts for the latest of {@code failures} in a row, and says how long to wait. */
  Duration noteFailure(Status status, int failures) {
    return noteFailure(SpannerErrors.describeWithoutValues(status), failures);
  }

  Duration noteFailure(String reason, int failures) {
    onRetry.run();
    if (failures >= 4 && Integer.bitCount(failures) == 1) {
      LOG.warn(
          "A request to {} has failed {} times in a row, last with {}. Retrying.",
          settings.databaseAndAddress(),
          failures,
          reason);
    }
    return Backoff.TRANSIENT.after(failures);
  }

  @Override
  public <Q, R> ClientCall<Q, R> interceptCall(
      MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
    return Calls.onClose(next.newCall(method, options), this::noteEnd);
  }

  /** The client retries these two kinds of error; the others reach {@link #run}. */
  private Status noteEnd(Status status, Metadata trailers) {
    if (status.isOk()) {
      interceptedFailures.set(0);
    } else if (status.getCode() == Status.Code.UNAVAILABLE || trailers.containsKey(RETRY_DELAY)) {
      noteFailure(status, interceptedFailures.incrementAndGet());
    }
    return status;
  }

  private static void pause(Duration wait) {
    try {
      Thread.sleep(wait.toMillis());
    } catch (InterruptedException e) {
      throw stopping();
    }
  }

  private static CancellationException stopping() {
    Thread.currentThread().interrupt();
    return new CancellationException("The task is stopping.");
  }
}
