package dev.spanline.common;

import io.grpc.ClientCall;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.function.BiFunction;

/** Wraps gRPC calls. */
public final class Calls {
  private Calls() {}

  /**
   * The same call, which tells {@code ending} how it has ended, and reports the status returned.
   */
  public static <Q, R> ClientCall<Q, R> onClose(
      ClientCall<Q, R> call, BiFunction<Status, Metadata, Status> ending) {
    return new SimpleForwardingClientCall<>(call) {
      @Override
      public void start(ClientCall.Listener<R> listener, Metadata headers) {
        super.start(
            new SimpleForwardingClientCallListener<>(listener) {
              @Override
              public void onClose(Status status, Metadata trailers) {
                super.onClose(ending.apply(status, trailers), trailers);
              }
            },
            headers);
      }
    };
  }
}
