package dev.spanline.datastream.bucket;

import com.google.cloud.storage.StorageException;
import com.google.common.base.Throwables;
import dev.spanline.common.Backoff;
import dev.spanline.common.TokenFailures;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Retries the failures that Cloud Storage documents as transient, and explains the others. */
record StorageCalls(String host, Consumer<String> onRetry) {
  private static final int NO_ANSWER = 0;
  private static final int NOT_FOUND = 404;
  private static final Set<Integer> DENIED = Set.of(401, 403);
  private static final Set<Integer> TRANSIENT = Set.of(NO_ANSWER, 408, 429);

  interface Call<T> {
    @Nullable T make() throws IOException;
  }

  /** Empty if there is no such thing. {@code what} completes "Cannot ...". */
  <T> Optional<T> call(String what, Call<T> call) {
    for (int failures = 1; ; failures++) {
      try {
        return Optional.ofNullable(call.make());
      } catch (StorageException | IOException e) {
        int status = status(e);
        if (status == NOT_FOUND) {
          return Optional.empty();
        }
        String failure = "Cannot %s at %s: %s".formatted(what, host, reason(e, status));
        if (DENIED.contains(status)) {
          throw new ConnectException(
              failure + " Grant the connector's account roles/storage.objectViewer on the bucket.",
              e);
        }
        if ((status < 500 && !TRANSIENT.contains(status)) || TokenFailures.isRefusal(e)) {
          throw new ConnectException(failure, e);
        }
        pause(failures, failure);
      }
    }
  }

  private void pause(int failures, String failure) {
    try {
      // The task interrupts its reads when it stops, and that is no outage.
      if (!Thread.currentThread().isInterrupted()) {
        onRetry.accept(failure);
      }
      Thread.sleep(Backoff.TRANSIENT.after(failures).toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("The task is stopping.", e);
    }
  }

  private static int status(Exception failure) {
    return Throwables.getCausalChain(failure).stream()
        .mapToInt(cause -> cause instanceof StorageException answer ? answer.getCode() : NO_ANSWER)
        .max()
        .orElse(NO_ANSWER);
  }

  private static String reason(Exception failure, int status) {
    Throwable root = Throwables.getRootCause(failure);
    String text =
        status == NO_ANSWER ? root.toString() : "HTTP " + status + ", " + failure.getMessage();
    return text.lines().findFirst().orElse("").replaceFirst("\\.?$", ".");
  }
}
