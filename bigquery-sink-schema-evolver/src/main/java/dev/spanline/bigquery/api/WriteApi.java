package dev.spanline.bigquery.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.auth.Credentials;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteGrpc;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteGrpc.BigQueryWriteBlockingStub;
import com.google.cloud.bigquery.storage.v1.CreateWriteStreamRequest;
import com.google.cloud.bigquery.storage.v1.FinalizeWriteStreamRequest;
import com.google.cloud.bigquery.storage.v1.GetWriteStreamRequest;
import com.google.cloud.bigquery.storage.v1.TableSchema;
import com.google.cloud.bigquery.storage.v1.WriteStream;
import com.google.cloud.bigquery.storage.v1.WriteStreamView;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import dev.spanline.bigquery.schema.TableId;
import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptor;
import io.grpc.CompositeChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import io.grpc.auth.MoreCallCredentials;
import io.grpc.stub.MetadataUtils;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The Storage Write API. Every method but {@link #connect} blocks, and throws an ApiFailure. */
public final class WriteApi implements AutoCloseable {
  /** Google's servers queue the calls on a channel beyond the hundredth. */
  private static final int CONNECTIONS_PER_CHANNEL = 64;

  /** A wide table's schema, or a request's row errors, can pass gRPC's default of 4 MiB. */
  private static final int MAX_RESPONSE_BYTES = 64 << 20;

  private static final int CALL_TIMEOUT_SECONDS = 60;
  private static final Metadata.Key<String> ROUTING =
      Metadata.Key.of("x-goog-request-params", Metadata.ASCII_STRING_MARSHALLER);

  private record PooledChannel(ManagedChannel channel, AtomicInteger connections) {}

  private final List<PooledChannel> pool = new ArrayList<>();
  private final String target;
  private final ChannelCredentials security;
  private boolean closed;

  /** Without credentials, it speaks plaintext. */
  public WriteApi(String target, @Nullable Credentials credentials) {
    this.target = target;
    this.security =
        credentials == null
            ? InsecureChannelCredentials.create()
            : CompositeChannelCredentials.create(
                TlsChannelCredentials.create(), MoreCallCredentials.from(credentials));
  }

  public String address() {
    return target;
  }

  public synchronized AppendConnection connect(String stream, DescriptorProto descriptor) {
    PooledChannel pooled = channelWithRoom();
    pooled.connections().incrementAndGet();
    return new AppendConnection(
        BigQueryWriteGrpc.newStub(pooled.channel())
                .withInterceptors(routing("write_stream", stream))
            ::appendRows,
        target,
        stream,
        descriptor,
        pooled.connections()::decrementAndGet);
  }

  /** Returns the name of a new committed stream. */
  public String createStream(TableId table) {
    CreateWriteStreamRequest request =
        CreateWriteStreamRequest.newBuilder()
            .setParent(table.path())
            .setWriteStream(WriteStream.newBuilder().setType(WriteStream.Type.COMMITTED))
            .build();
    return call("parent", table.path(), stub -> stub.createWriteStream(request)).getName();
  }

  public void finalizeStream(String stream) {
    FinalizeWriteStreamRequest request =
        FinalizeWriteStreamRequest.newBuilder().setName(stream).build();
    call("name", stream, stub -> stub.finalizeWriteStream(request));
  }

  /** The schema that appends see, which follows a patch only after a delay. */
  public TableSchema schema(TableId table) {
    GetWriteStreamRequest request =
        GetWriteStreamRequest.newBuilder()
            .setName(table.defaultStream())
            .setView(WriteStreamView.FULL)
            .build();
    return call("name", request.getName(), stub -> stub.getWriteStream(request)).getTableSchema();
  }

  @Override
  public synchronized void close() {
    closed = true;
    pool.forEach(pooled -> pooled.channel().shutdownNow());
  }

  private <T> T call(
      String parameter, String resource, Function<BigQueryWriteBlockingStub, T> call) {
    try {
      return call.apply(
          BigQueryWriteGrpc.newBlockingStub(channelWithRoom().channel())
              .withInterceptors(routing(parameter, resource))
              .withDeadlineAfter(CALL_TIMEOUT_SECONDS, SECONDS));
    } catch (StatusRuntimeException e) {
      throw WriteFailures.of(e).at(target);
    }
  }

  private synchronized PooledChannel channelWithRoom() {
    if (closed) {
      throw new ApiFailure(ApiFailure.Kind.TRANSIENT, "The task is stopping.");
    }
    for (PooledChannel pooled : pool) {
      if (pooled.connections().get() < CONNECTIONS_PER_CHANNEL) {
        return pooled;
      }
    }
    // Without pings, a channel whose peer has vanished would take every new connection too.
    ManagedChannel channel =
        Grpc.newChannelBuilder(target, security)
            .keepAliveTime(1, MINUTES)
            .maxInboundMessageSize(MAX_RESPONSE_BYTES)
            .build();
    PooledChannel pooled = new PooledChannel(channel, new AtomicInteger());
    pool.add(pooled);
    return pooled;
  }

  /** Google's front end finds the table's region by this header. */
  private static ClientInterceptor routing(String parameter, String resource) {
    Metadata headers = new Metadata();
    headers.put(ROUTING, parameter + "=" + URLEncoder.encode(resource, UTF_8));
    return MetadataUtils.newAttachHeadersInterceptor(headers);
  }
}
