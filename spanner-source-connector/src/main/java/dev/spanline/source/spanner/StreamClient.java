package dev.spanline.source.spanner;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.common.collect.Iterators;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import com.google.spanner.v1.CreateSessionRequest;
import com.google.spanner.v1.ExecuteSqlRequest;
import com.google.spanner.v1.RequestOptions;
import com.google.spanner.v1.Session;
import com.google.spanner.v1.SpannerGrpc;
import dev.spanline.common.ChannelPool;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.common.spanner.SpannerSettings;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.time.Nanos;
import dev.spanline.source.transport.ByteBudget;
import dev.spanline.source.transport.RawMessage;
import dev.spanline.source.transport.StreamEndpoint;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.auth.MoreCallCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.time.Duration;
import java.util.concurrent.Future;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Sends change stream queries over Spanner's gRPC API. Google's client would need a thread for each
 * open query, and buffers by rows rather than bytes. Safe for use by many threads.
 */
public final class StreamClient implements StreamEndpoint, AutoCloseable {
  /** Names the source's requests in Spanner's statistics. */
  public static final String REQUEST_TAG = "spanline-source";

  private static final Metadata.Key<String> RESOURCE_PREFIX =
      Metadata.Key.of("google-cloud-resource-prefix", Metadata.ASCII_STRING_MARSHALLER);

  /** Spanner drops a multiplexed session after 28 days. */
  private static final Duration SESSION_LIFE = Duration.ofDays(7);

  private final SpannerSettings settings;
  private final StreamSql sql;
  private final RequestRetries retries;
  private final CallOptions callOptions;
  private final ChannelPool pool;
  private final Channel channel;
  private @Nullable Future<Session> session;
  private long sessionCreated;

  /** Contacts nothing yet. */
  public StreamClient(SpannerSettings settings, StreamSql sql, Runnable onRetry) {
    this.sql = sql;
    this.settings = settings;
    this.retries = new RequestRetries(settings, onRetry);
    this.callOptions =
        settings.emulatorHost().isEmpty()
            ? CallOptions.DEFAULT.withCallCredentials(
                MoreCallCredentials.from(settings.gcp().credentials()))
            : CallOptions.DEFAULT;
    Metadata routing = new Metadata();
    routing.put(RESOURCE_PREFIX, settings.database().getName());
    this.pool = new ChannelPool(settings.address(), this::connect);
    this.channel =
        ClientInterceptors.intercept(pool, MetadataUtils.newAttachHeadersInterceptor(routing));
  }

  @Override
  public @Nullable ExecuteSqlRequest request(String partitionToken, long from) {
    Future<Session> pending = session();
    return pending.isDone() ? request(sql.query(partitionToken, from), pending) : null;
  }

  @Override
  public ClientCall<ExecuteSqlRequest, RawMessage> newCall() {
    return channel.newCall(RawMessage.STREAMING_SQL, callOptions);
  }

  /** Throws if Spanner refuses a query from this time. Otherwise it lasts until this is closed. */
  public void tryOut(long from) {
    retries.run(
        () ->
            Iterators.any(
                ClientCalls.blockingServerStreamingCall(
                    channel,
                    SpannerGrpc.getExecuteStreamingSqlMethod(),
                    callOptions,
                    request(sql.query("", from), session())),
                message -> message.getValuesCount() > 0),
        SpannerErrors::isTransient);
  }

  @Override
  public void requireTransient(Status status, long from) {
    if (SpannerErrors.isRefusedAccess(status) && !SpannerErrors.isTransient(status)) {
      throw new ConnectException(
          "Spanner refuses to let the connector read change stream %s (%s). It needs spanner.databases.select, or a database role with SELECT on the stream and EXECUTE on its read function."
              .formatted(sql.stream(), SpannerErrors.describe(status)));
    }
    if (!SpannerErrors.isTransient(status)) {
      throw new ConnectException(
          "Change stream %s cannot be read from %s (%s). If that time is older than the stream's retention, or the stream was dropped and recreated, the changes from then until the stream's oldest record were missed. To recover, stop the connector, give {\"task\": 0} the offset {\"rewind\": \"<a time that the stream holds>\"}, and set %s=.* to publish the current rows again; rows deleted in the gap must be removed downstream."
              .formatted(
                  sql.stream(),
                  Nanos.text(from),
                  SpannerErrors.describe(status),
                  SourceConfig.REQUEST_TABLES));
    }
  }

  @Override
  public Duration noteFailure(Status status, int failures) {
    if (SpannerErrors.isSessionLost(status)) {
      forgetSession();
    }
    return retries.noteFailure(status, failures);
  }

  @Override
  public Duration noteFailure(String reason, int failures) {
    return retries.noteFailure(reason, failures);
  }

  @Override
  public void close() {
    pool.close();
  }

  private ManagedChannel connect() {
    NettyChannelBuilder builder =
        NettyChannelBuilder.forTarget("dns:///" + settings.address())
            // No listener blocks, so handing messages to another thread would only cost CPU.
            .directExecutor()
            .flowControlWindow(ByteBudget.CALL_WINDOW_BYTES)
            .maxInboundMessageSize(128 << 20)
            .maxInboundMetadataSize(32 << 10)
            .keepAliveTime(2, MINUTES)
            .disableRetry()
            .userAgent("spanline-source");
    return (settings.emulatorHost().isEmpty() ? builder : builder.usePlaintext()).build();
  }

  private ExecuteSqlRequest request(ExecuteSqlRequest.Builder query, Future<Session> pending) {
    try {
      query.setSession(requireNonNull(Futures.getUnchecked(pending)).getName());
    } catch (UncheckedExecutionException e) {
      forgetSession();
      throw Status.fromThrowable(e).asRuntimeException();
    }
    // Spanner allows a change stream query only in this kind of transaction.
    query.getTransactionBuilder().getSingleUseBuilder().getReadOnlyBuilder().setStrong(true);
    query
        .getRequestOptionsBuilder()
        .setPriority(RequestOptions.Priority.valueOf("PRIORITY_" + settings.priority()))
        .setRequestTag(REQUEST_TAG);
    return query.build();
  }

  private synchronized Future<Session> session() {
    if (session == null || System.nanoTime() - sessionCreated > SESSION_LIFE.toNanos()) {
      session =
          ClientCalls.futureUnaryCall(
              channel.newCall(
                  SpannerGrpc.getCreateSessionMethod(), callOptions.withDeadlineAfter(1, MINUTES)),
              CreateSessionRequest.newBuilder()
                  .setDatabase(settings.database().getName())
                  .setSession(
                      Session.newBuilder()
                          .setMultiplexed(true)
                          .setCreatorRole(settings.databaseRole()))
                  .build());
      sessionCreated = System.nanoTime();
    }
    return session;
  }

  private synchronized void forgetSession() {
    if (session != null && session.isDone()) {
      session = null;
    }
  }
}
