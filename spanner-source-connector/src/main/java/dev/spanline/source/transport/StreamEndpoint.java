package dev.spanline.source.transport;

import com.google.spanner.v1.ExecuteSqlRequest;
import io.grpc.ClientCall;
import io.grpc.Status;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Where the queries of one change stream are sent. No method blocks. */
public interface StreamEndpoint {
  /**
   * The request that reads a partition from a time on; null while the session is being created.
   *
   * @throws io.grpc.StatusRuntimeException if the session could not be created
   */
  @Nullable ExecuteSqlRequest request(String partitionToken, long from);

  /** A call that the caller must start. */
  ClientCall<ExecuteSqlRequest, RawMessage> newCall();

  /** Throws, with the cause and the remedy, unless the query from this time may succeed later. */
  void requireTransient(Status status, long from);

  /** Accounts for the latest of {@code failures} in a row, and says how long to wait. */
  Duration noteFailure(Status status, int failures);

  /** The same for a query that went wrong without an error from Spanner. */
  Duration noteFailure(String reason, int failures);
}
