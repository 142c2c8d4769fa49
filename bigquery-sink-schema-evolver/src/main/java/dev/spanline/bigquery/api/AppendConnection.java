package dev.spanline.bigquery.api;

import com.google.cloud.bigquery.storage.v1.AppendRowsRequest;
import com.google.cloud.bigquery.storage.v1.AppendRowsResponse;
import com.google.cloud.bigquery.storage.v1.ProtoRows;
import com.google.cloud.bigquery.storage.v1.ProtoSchema;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.Int64Value;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One AppendRows call, for one stream and one descriptor. Unlike the client library's {@code
 * StreamWriter} it never resends and never blocks, not even in {@link #close}, so its owner knows
 * what became of each request.
 */
public final class AppendConnection implements AutoCloseable {
  /** The offset of an append to a default stream. */
  public static final long NO_OFFSET = -1;

  /**
   * The outcome of an append.
   *
   * @param failure null if the rows were written
   * @param certain whether a failure proves that nothing was written
   */
  public record Answer(@Nullable ApiFailure failure, boolean certain) {}

  private final Deque<CompletableFuture<Answer>> unanswered = new ArrayDeque<>();
  private final String address;
  private final String stream;
  private final DescriptorProto descriptor;

  private final ClientCallStreamObserver<AppendRowsRequest> requests;
  private boolean introduced;
  private @Nullable ApiFailure ending;

  /** {@code appendRows} starts the call, as that method of a gRPC stub does. */
  public AppendConnection(
      Function<StreamObserver<AppendRowsResponse>, StreamObserver<AppendRowsRequest>> appendRows,
      String address,
      String stream,
      DescriptorProto descriptor) {
    this.address = address;
    this.stream = stream;
    this.descriptor = descriptor;

    this.requests = (ClientCallStreamObserver<AppendRowsRequest>) appendRows.apply(new Responses());
  }

  public String address() {
    return address;
  }

  public synchronized boolean isOpen() {
    return ending == null;
  }

  /** Whether it is open, and for this stream and descriptor. */
  public boolean serves(String otherStream, DescriptorProto otherDescriptor) {
    return isOpen() && stream.equals(otherStream) && descriptor.equals(otherDescriptor);
  }

  /** Does not block. Answers come in the order of the appends, and never as an exception. */
  public CompletableFuture<Answer> append(ProtoRows rows, long offset) {
    CompletableFuture<Answer> answer = new CompletableFuture<>();
    synchronized (this) {
      if (ending != null) {
        return CompletableFuture.completedFuture(new Answer(ending, true));
      }
      unanswered.add(answer);
    }
    AppendRowsRequest.Builder request = AppendRowsRequest.newBuilder();
    request.getProtoRowsBuilder().setRows(rows);
    if (!introduced) {
      introduced = true;
      request.setWriteStream(stream).setTraceId("Spanline");
      request
          .getProtoRowsBuilder()
          .setWriterSchema(ProtoSchema.newBuilder().setProtoDescriptor(descriptor));
    }
    if (offset != NO_OFFSET) {
      request.setOffset(Int64Value.of(offset));
    }
    requests.onNext(request.build());
    return answer;
  }

  /** Appends that have no answer yet get an uncertain one. */
  @Override
  public void close() {
    end(new ApiFailure(Kind.TRANSIENT, "An append got no answer in time."));
    requests.cancel("The writer is done.", null);
  }

  private synchronized void end(ApiFailure failure) {
    if (ending == null) {
      ending = failure.at(address);

      // With several requests under way, there is no telling which one was found invalid.
      Answer last = new Answer(ending, failure.kind() == Kind.INVALID && unanswered.size() == 1);
      unanswered.forEach(answer -> answer.complete(last));
      unanswered.clear();
    }
  }

  private synchronized void answer(Answer answer) {
    CompletableFuture<Answer> oldest = unanswered.poll();
    if (oldest != null) {
      oldest.complete(answer);
    }
  }

  private final class Responses implements StreamObserver<AppendRowsResponse> {
    @Override
    public void onNext(AppendRowsResponse response) {
      if (response.hasError() || response.getRowErrorsCount() > 0) {
        ApiFailure failure = WriteFailures.of(response, descriptor).at(address);
        answer(new Answer(failure, failure.kind() != Kind.TRANSIENT));
      } else {
        answer(new Answer(null, true));
      }
    }

    @Override
    public void onError(Throwable error) {
      end(WriteFailures.withoutValues(WriteFailures.of(error), descriptor));
    }

    @Override
    public void onCompleted() {
      end(new ApiFailure(Kind.TRANSIENT, "BigQuery closed the connection."));
    }
  }
}
