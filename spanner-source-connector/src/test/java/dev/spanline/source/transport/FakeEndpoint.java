package dev.spanline.source.transport;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Value;
import com.google.spanner.v1.ExecuteSqlRequest;
import com.google.spanner.v1.PartialResultSet;
import com.google.spanner.v1.StructType;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.source.time.Nanos;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;

/** One partition's queries, answered by hand in the PostgreSQL dialect on the test's thread. */
final class FakeEndpoint implements StreamEndpoint {
  /** The time that each query asked to start from. */
  final List<Long> starts = new ArrayList<>();

  final List<String> failures = new ArrayList<>();
  private Call call;

  @Override
  public ExecuteSqlRequest request(String partitionToken, long from) {
    starts.add(from);
    return ExecuteSqlRequest.getDefaultInstance();
  }

  @Override
  public ClientCall<ExecuteSqlRequest, RawMessage> newCall() {
    call = new Call();
    return call;
  }

  @Override
  public void requireTransient(Status status, long from) {
    if (!SpannerErrors.isTransient(status)) {
      throw new ConnectException(status.getCode().name());
    }
  }

  @Override
  public Duration noteFailure(Status status, int inARow) {
    return noteFailure(status.getCode().name(), inARow);
  }

  /** The wait is one second for each failure in a row. */
  @Override
  public Duration noteFailure(String reason, int inARow) {
    failures.add(reason);
    return Duration.ofSeconds(inARow);
  }

  boolean isAskedForMore() {
    return call != null && !call.ended && call.requested > 0;
  }

  boolean isCancelled() {
    return call.cancelled;
  }

  /** Sends a heartbeat with this much padding, and returns the message's size. */
  int sendEvent(long time, int padding) {
    return send(eventStart(time) + "x".repeat(padding) + "\"}", false);
  }

  /** The start of an event, which padding and then {@code "}} complete. */
  static String eventStart(long time) {
    return "{\"heartbeat_record\":{\"timestamp\":\"%s\"},\"pad\":\"".formatted(Nanos.text(time));
  }

  void sendChild(long time, String token) {
    send(
        "{\"child_partitions_record\":{\"start_timestamp\":\"%s\",\"child_partitions\":[{\"token\":\"%s\"}]}}"
            .formatted(Nanos.text(time), token),
        false);
  }

  int send(String text, boolean continues) {
    assertThat(isAskedForMore()).as("a message has been asked for").isTrue();
    PartialResultSet.Builder message =
        PartialResultSet.newBuilder()
            .addValues(Value.newBuilder().setStringValue(text))
            .setChunkedValue(continues);
    message.getMetadataBuilder().getRowTypeBuilder().addFields(StructType.Field.newBuilder());
    byte[] bytes = message.build().toByteArray();
    call.requested--;
    call.listener.onMessage(
        RawMessage.STREAMING_SQL.parseResponse(new ByteArrayInputStream(bytes)));
    return bytes.length;
  }

  void end(Status status) {
    call.end(status);
  }

  private static final class Call extends ClientCall<ExecuteSqlRequest, RawMessage> {
    private Listener<RawMessage> listener;
    private int requested;
    private boolean ended;
    private boolean cancelled;

    @Override
    public void start(Listener<RawMessage> given, Metadata headers) {
      listener = given;
    }

    @Override
    public void request(int messages) {
      requested += messages;
    }

    @Override
    public void cancel(String message, Throwable cause) {
      cancelled = true;
      end(Status.CANCELLED);
    }

    @Override
    public void halfClose() {}

    @Override
    public void sendMessage(ExecuteSqlRequest request) {}

    void end(Status status) {
      if (!ended) {
        ended = true;
        listener.onClose(status, new Metadata());
      }
    }
  }
}
