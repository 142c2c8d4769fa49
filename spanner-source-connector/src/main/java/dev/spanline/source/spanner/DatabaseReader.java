package dev.spanline.source.spanner;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.ListenableFuture;
import com.google.protobuf.Timestamp;
import com.google.spanner.v1.CreateSessionRequest;
import com.google.spanner.v1.ExecuteSqlRequest;
import com.google.spanner.v1.ReadRequest;
import com.google.spanner.v1.RequestOptions;
import com.google.spanner.v1.Session;
import com.google.spanner.v1.SpannerGrpc;
import com.google.spanner.v1.TransactionOptions;
import com.google.spanner.v1.TransactionSelector;
import dev.spanline.common.Backoff;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.common.spanner.SpannerSettings;
import dev.spanline.source.time.Nanos;
import dev.spanline.source.transport.ChannelPool;
import dev.spanline.source.transport.RawMessage;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.auth.MoreCallCredentials;
import io.grpc.stub.MetadataUtils;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One database, over Spanner's gRPC API. The client library is not used because it needs a thread
 * for each open query and buffers by rows rather than bytes. Safe for use by many threads.
 */
public final class DatabaseReader implements AutoCloseable {
  /** In place of a read timestamp: the latest data. */
  public static final long STRONG = -1;

  private static final Logger LOG = LoggerFactory.getLogger(DatabaseReader.class);
  private static final int CALL_SECONDS = 60;
  private static final Metadata.Key<String> RESOURCE_PREFIX =
      Metadata.Key.of("google-cloud-resource-prefix", Metadata.ASCII_STRING_MARSHALLER);

  /** Spanner drops a multiplexed session after 28 days. */
  private static final Duration SESSION_LIFE = Duration.ofDays(7);

  private final SpannerSettings settings;
  private final Runnable onRetry;
  private final CallOptions callOptions;
  private final RequestOptions requestOptions;
  private final ChannelPool pool;
  private final Channel channel;
  private @Nullable ListenableFuture<Session> session;
  private long sessionCreated;

  public DatabaseReader(SpannerSettings settings, Runnable onRetry) {
    this.settings = settings;
    this.onRetry = onRetry;
    this.callOptions =
        settings.emulatorHost().isEmpty()
            ? CallOptions.DEFAULT.withCallCredentials(
                MoreCallCredentials.from(settings.gcp().credentials()))
            : CallOptions.DEFAULT;
    this.requestOptions =
        RequestOptions.newBuilder()
            .setPriority(RequestOptions.Priority.valueOf("PRIORITY_" + settings.priority()))
            .setRequestTag("spanline-source")
            .build();
    Metadata routing = new Metadata();
    routing.put(RESOURCE_PREFIX, settings.database().getName());
    this.pool = new ChannelPool(settings);
    this.channel =
        ClientInterceptors.intercept(pool, MetadataUtils.newAttachHeadersInterceptor(routing));
  }

  /** The database's name and its host:port, for messages. */
  public String address() {
    return settings.database().getName() + " at " + pool.authority();
  }

  /** Calls until there is an answer or a lasting error, waiting longer after each failure. */
  public <T> T retrying(Supplier<T> call) {
    return retrying(call, SpannerErrors::isTransient);
  }

  <T> T retrying(Supplier<T> call, Predicate<Status> mayPass) {
    for (int failures = 1; ; failures++) {
      try {
        return call.get();
      } catch (StatusRuntimeException e) {
        if (!mayPass.test(e.getStatus()) || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        pause(noteFailure(e.getStatus(), failures));
      }
    }
  }

  /** Makes a call only to learn whether Spanner refuses it, in which case this throws. */
  public void tryOut(Supplier<Rows> call) {
    retrying(
        () -> {
          try (Rows rows = call.get()) {
            return rows.next() != null;
          }
        });
  }

  /** Accounts for the latest of {@code failures} in a row, and says how long to wait. */
  public Duration noteFailure(Status status, int failures) {
    if (SpannerErrors.isSessionLost(status)) {
      forgetSession();
    }
    return noteFailure(SpannerErrors.describeWithoutValues(status), failures);
  }

  public Duration noteFailure(String reason, int failures) {
    onRetry.run();
    if (failures >= 4 && Integer.bitCount(failures) == 1) {
      LOG.warn(
          "A request to {} has failed {} times in a row, last with {}. Retrying.",
          address(),
          failures,
          reason);
    }
    return Backoff.TRANSIENT.after(failures);
  }

  /** The request for a statement; null while the session is being made. Never blocks. */
  public @Nullable ExecuteSqlRequest requestIfReady(Sql sql) {
    ListenableFuture<Session> pending = session();
    return pending.isDone() ? request(await(pending), sql, STRONG) : null;
  }

  /** A call that the caller must start. */
  public ClientCall<ExecuteSqlRequest, RawMessage> newQueryCall() {
    return channel.newCall(RawMessage.STREAMING_SQL, callOptions);
  }

  public Rows query(Sql sql, long at) {
    ExecuteSqlRequest request = request(await(session()), sql, at);
    return new Rows(
        channel.newCall(
            SpannerGrpc.getExecuteStreamingSqlMethod(),
            callOptions.withDeadlineAfter(CALL_SECONDS, SECONDS)),
        request);
  }

  /** Reads rows in key order, as they were at a time. */
  public Rows read(ReadRequest.Builder request, long at) {
    return read(request.setSession(await(session())).setTransaction(singleUse(at)));
  }

  Rows read(ReadRequest.Builder request) {
    return new Rows(
        channel.newCall(SpannerGrpc.getStreamingReadMethod(), callOptions),
        request.setRequestOptions(requestOptions).build());
  }

  SpannerGrpc.SpannerFutureStub stub() {
    return SpannerGrpc.newFutureStub(channel)
        .withCallCredentials(callOptions.getCredentials())
        .withDeadlineAfter(CALL_SECONDS, SECONDS);
  }

  ListenableFuture<Session> createSession(boolean multiplexed) {
    Session.Builder template =
        Session.newBuilder().setMultiplexed(multiplexed).setCreatorRole(settings.databaseRole());
    return stub()
        .createSession(
            CreateSessionRequest.newBuilder()
                .setDatabase(settings.database().getName())
                .setSession(template)
                .build());
  }

  static TransactionOptions readOnly(long at) {
    TransactionOptions.ReadOnly.Builder bound = TransactionOptions.ReadOnly.newBuilder();
    if (at == STRONG) {
      bound.setStrong(true);
    } else {
      bound.setReadTimestamp(
          Timestamp.newBuilder()
              .setSeconds(at / Nanos.PER_SECOND)
              .setNanos((int) (at % Nanos.PER_SECOND)));
    }
    return TransactionOptions.newBuilder().setReadOnly(bound.setReturnReadTimestamp(true)).build();
  }

  static <T> T result(ListenableFuture<T> call) {
    try {
      return call.get();
    } catch (ExecutionException e) {
      throw Status.fromThrowable(e).asRuntimeException();
    } catch (InterruptedException e) {
      throw stopping();
    }
  }

  @Override
  public void close() {
    pool.close();
  }

  private ExecuteSqlRequest request(String sessionName, Sql sql, long at) {
    return sql.toRequest()
        .setSession(sessionName)
        .setTransaction(singleUse(at))
        .setRequestOptions(requestOptions)
        .build();
  }

  private static TransactionSelector singleUse(long at) {
    return TransactionSelector.newBuilder().setSingleUse(readOnly(at)).build();
  }

  private synchronized ListenableFuture<Session> session() {
    if (session == null || System.nanoTime() - sessionCreated > SESSION_LIFE.toNanos()) {
      session = createSession(true);
      sessionCreated = System.nanoTime();
    }
    return session;
  }

  private synchronized void forgetSession() {
    if (session != null && session.isDone()) {
      session = null;
    }
  }

  private String await(ListenableFuture<Session> pending) {
    try {
      return result(pending).getName();
    } catch (StatusRuntimeException e) {
      forgetSession();
      throw e;
    }
  }

  private static void pause(Duration wait) {
    try {
      Thread.sleep(wait.toMillis());
    } catch (InterruptedException e) {
      throw stopping();
    }
  }

  /** For a thread that was interrupted, and stays so. */
  static CancellationException stopping() {
    Thread.currentThread().interrupt();
    return new CancellationException("The task is stopping.");
  }
}
