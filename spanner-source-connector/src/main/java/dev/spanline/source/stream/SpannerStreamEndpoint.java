package dev.spanline.source.stream;

import com.google.spanner.v1.ExecuteSqlRequest;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.spanner.StreamClient;
import dev.spanline.source.spanner.StreamSql;
import dev.spanline.source.time.Nanos;
import dev.spanline.source.transport.RawMessage;
import dev.spanline.source.transport.StreamEndpoint;
import io.grpc.ClientCall;
import io.grpc.Status;
import java.time.Duration;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Sends a change stream's queries to its database, and explains the errors that last. */
public record SpannerStreamEndpoint(StreamClient client, StreamSql sql) implements StreamEndpoint {

  @Override
  public @Nullable ExecuteSqlRequest request(String partitionToken, long from) {
    return client.requestIfReady(sql.query(partitionToken, from));
  }

  @Override
  public ClientCall<ExecuteSqlRequest, RawMessage> newCall() {
    return client.newQueryCall();
  }

  @Override
  public Duration noteFailure(Status status, int failures) {
    return client.noteFailure(status, failures);
  }

  @Override
  public Duration noteFailure(String reason, int failures) {
    return client.noteFailure(reason, failures);
  }

  @Override
  public void requireTransient(Status status, long from) {
    if (SpannerErrors.isTransient(status)) {
      return;
    }
    if (SpannerErrors.isRefusedAccess(status)) {
      throw new ConnectException(
          "Spanner refuses to let the connector read change stream %s (%s). It needs spanner.databases.select, or a database role with SELECT on the stream and EXECUTE on its read function."
              .formatted(sql.stream(), SpannerErrors.describe(status)));
    }
    throw new ConnectException(
        "Change stream %s cannot be read from %s (%s). If that time is older than the stream's retention, or the stream was dropped and made again, the changes from then until the stream's oldest record were missed. To recover, stop the connector, give {\"task\": 0} the offset {\"rewind\": \"<a time that the stream holds>\"}, and set %s=.* to publish the current rows again; rows deleted in the gap must be removed downstream."
            .formatted(
                sql.stream(),
                Nanos.text(from),
                SpannerErrors.describe(status),
                SourceConfig.REQUEST_TABLES));
  }
}
