package dev.spanline.sandbox.bigquery;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpServer;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * BigQuery's REST and Storage Write APIs on loopback, in memory, for any project id. See {@code
 * docs/contributing/stand-in-bigquery.md} for what it enforces.
 */
public final class BigQueryStandIn implements AutoCloseable {
  private final Conditions conditions;
  private final Catalog catalog;
  private final HttpServer rest;
  private final Server grpc;
  private final WriteService writes;
  private final AtomicLong restCalls = new AtomicLong();
  private final LongAdder bytesScanned = new LongAdder();
  private final ExecutorService calls = Executors.newCachedThreadPool(BigQueryStandIn::daemon);
  private final ExecutorService replies =
      Executors.newSingleThreadExecutor(BigQueryStandIn::daemon);

  private BigQueryStandIn(int restPort, int grpcPort, Duration schemaDelay) throws IOException {
    conditions = new Conditions(schemaDelay);
    catalog = new Catalog(conditions);
    writes = new WriteService(catalog, conditions, replies);
    InetAddress loopback = InetAddress.getLoopbackAddress();
    grpc =
        NettyServerBuilder.forAddress(new InetSocketAddress(loopback, grpcPort))
            .addService(writes)
            .executor(calls)
            // Above BigQuery's limit, so that an oversize request gets BigQuery's answer.
            .maxInboundMessageSize(2 * AppendConnection.MAX_REQUEST_BYTES)
            .permitKeepAliveTime(1, TimeUnit.SECONDS)
            .permitKeepAliveWithoutCalls(true)
            .build()
            .start();
    try {
      rest = HttpServer.create(new InetSocketAddress(loopback, restPort), 0);
    } catch (IOException e) {
      grpc.shutdownNow();
      throw e;
    }
    RestHandler handler =
        new RestHandler(new RestApi(catalog, conditions, bytesScanned), conditions.faults());
    rest.createContext(
        "/",
        exchange -> {
          restCalls.incrementAndGet();
          handler.handle(exchange);
        });
    rest.setExecutor(calls);
    rest.start();
  }

  /**
   * Starts both servers; port 0 picks a free one.
   *
   * @param schemaDelay how long appends take to see a patch. A new table takes a fifth of that, and
   *     one that was dropped and made again takes all of it.
   */
  public static BigQueryStandIn start(int restPort, int grpcPort, Duration schemaDelay) {
    try {
      return new BigQueryStandIn(restPort, grpcPort, schemaDelay);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "The BigQuery stand-in cannot listen on ports %d and %d.".formatted(restPort, grpcPort),
          e);
    }
  }

  public int restPort() {
    return rest.getAddress().getPort();
  }

  public int grpcPort() {
    return grpc.getPort();
  }

  public Faults faults() {
    return conditions.faults();
  }

  public long restCalls() {
    return restCalls.get();
  }

  /** The number of CreateWriteStream calls that have made a stream. */
  public long streamsCreated() {
    return writes.streamsCreated();
  }

  /** The number of AppendRows calls that have been let in. */
  public long connectionsOpened() {
    return writes.connectionsOpened();
  }

  /** What all queries would have been billed for, apart from the minimum of 10 MB a table. */
  public long bytesScanned() {
    return bytesScanned.sum();
  }

  /**
   * Hands over a dataset's appended rows, with their table's name, and forgets them, so that a long
   * run needs little memory. A row gives the value of a column by its name.
   */
  public void takeRows(
      String project,
      String dataset,
      BiConsumer<String, Function<String, @Nullable Object>> taker) {
    for (Table table : catalog.tables(project + ":" + dataset)) {
      List<Row> rows = table.rows().takeAppended();
      Map<String, Column> columns = new HashMap<>();
      table.definition().columns().forEach(column -> columns.put(column.name(), column));
      for (Row row : rows) {
        taker.accept(
            table.name().table(), name -> row.get(requireNonNull(columns.get(name), name)));
      }
    }
  }

  /** Follows exactly these readings from now on, and the default one on every other point. */
  public void adopt(Reading... readings) {
    conditions.adopt(Set.copyOf(List.of(readings)));
  }

  /** Moves the clock behind delays, rate limits, stream expiry and the memory of deletes. */
  public void advanceClock(Duration amount) {
    conditions.advanceClock(amount);
  }

  @Override
  public void close() {
    rest.stop(0);
    grpc.shutdownNow();
    try {
      grpc.awaitTermination(10, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    calls.shutdownNow();
    replies.shutdownNow();
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "bigquery-stand-in");
    thread.setDaemon(true);
    return thread;
  }
}
