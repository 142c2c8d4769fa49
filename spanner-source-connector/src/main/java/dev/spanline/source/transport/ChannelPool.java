package dev.spanline.source.transport;

import dev.spanline.common.spanner.SpannerSettings;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * As many connections as the open calls need. Google's front end allows 100 calls on a connection
 * and queues the rest, and a stream query holds its call for hours.
 */
public final class ChannelPool extends Channel implements AutoCloseable {
  /** How much Spanner may send on a call beyond what has been asked for. */
  static final int CALL_WINDOW_BYTES = 256 << 10;

  private static final int CALLS_PER_CONNECTION = 80;

  private record Connection(ManagedChannel channel, AtomicInteger calls) {}

  private final String target;
  private final boolean plaintext;
  private final List<Connection> connections = new ArrayList<>();
  private boolean closed;

  public ChannelPool(SpannerSettings settings) {
    this.plaintext = !settings.emulatorHost().isEmpty();
    this.target = plaintext ? settings.emulatorHost() : settings.endpoint();
  }

  @Override
  public <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
    Connection connection = lease();
    return new SimpleForwardingClientCall<>(connection.channel.newCall(method, options)) {
      @Override
      public void start(ClientCall.Listener<R> listener, Metadata headers) {
        super.start(
            new SimpleForwardingClientCallListener<>(listener) {
              @Override
              public void onClose(Status status, Metadata trailers) {
                connection.calls.decrementAndGet();
                super.onClose(status, trailers);
              }
            },
            headers);
      }
    };
  }

  @Override
  public String authority() {
    return target;
  }

  @Override
  public synchronized void close() {
    closed = true;
    connections.forEach(connection -> connection.channel.shutdownNow());
  }

  private synchronized Connection lease() {
    if (closed) {
      throw new CancellationException("The task is stopping.");
    }
    for (Connection connection : connections) {
      if (connection.calls.get() < CALLS_PER_CONNECTION) {
        connection.calls.incrementAndGet();
        return connection;
      }
    }
    Connection added = new Connection(connect(), new AtomicInteger(1));
    connections.add(added);
    return added;
  }

  private ManagedChannel connect() {
    NettyChannelBuilder builder =
        NettyChannelBuilder.forTarget("dns:///" + target)
            // No listener blocks, so handing messages to another thread would only cost CPU.
            .directExecutor()
            .flowControlWindow(CALL_WINDOW_BYTES)
            .maxInboundMessageSize(128 << 20)
            .maxInboundMetadataSize(32 << 10)
            .keepAliveTime(2, TimeUnit.MINUTES)
            .disableRetry()
            .userAgent("spanline-source");
    return (plaintext ? builder.usePlaintext() : builder).build();
  }
}
