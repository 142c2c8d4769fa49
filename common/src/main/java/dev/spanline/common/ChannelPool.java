package dev.spanline.common;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * As many gRPC connections as the open calls need. Google's front end allows 100 calls on a
 * connection and queues the rest, and a stream query or a stream of appends holds its call for
 * hours. The first calls each get a connection of their own, since those on one connection share
 * its flow-control window, which caps their speed at a distance.
 */
public final class ChannelPool extends Channel implements AutoCloseable {

  private static final int CALLS_PER_CONNECTION = 80;
  private static final int UNSHARED_CONNECTIONS = 8;

  private record Connection(ManagedChannel channel, AtomicInteger calls) {}

  private final String target;
  private final Supplier<ManagedChannel> connect;
  private final List<Connection> connections = new ArrayList<>();
  private boolean closed;

  public ChannelPool(String target, Supplier<ManagedChannel> connect) {
    this.target = target;
    this.connect = connect;
  }

  @Override
  public <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
    Connection connection = lease();
    return Calls.onClose(
        connection.channel.newCall(method, options),
        (status, trailers) -> {
          connection.calls.decrementAndGet();
          return status;
        });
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
    int mostCalls = connections.size() < UNSHARED_CONNECTIONS ? 1 : CALLS_PER_CONNECTION;
    Connection idlest =
        connections.stream().min(Comparator.comparingInt(one -> one.calls.get())).orElse(null);
    if (idlest != null && idlest.calls.get() < mostCalls) {
      idlest.calls.incrementAndGet();
      return idlest;
    }
    Connection added = new Connection(connect.get(), new AtomicInteger(1));
    connections.add(added);
    return added;
  }
}
