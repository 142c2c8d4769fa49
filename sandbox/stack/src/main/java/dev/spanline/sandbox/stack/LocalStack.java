package dev.spanline.sandbox.stack;

import com.google.cloud.spanner.InstanceId;
import dev.spanline.sandbox.bigquery.BigQueryStandIn;
import dev.spanline.sandbox.process.Resources;
import dev.spanline.sandbox.registry.RegistryStandIn;
import dev.spanline.sandbox.spanner.SpannerEmulator;
import dev.spanline.sandbox.spanner.SpannerInstance;
import dev.spanline.sandbox.storage.StorageStandIn;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Kafka, Connect, the Spanner emulator and the stand-ins, on free loopback ports. All of it is gone
 * when this is closed or the JVM ends.
 */
public final class LocalStack implements Environment, AutoCloseable {
  private final Resources resources = new Resources();
  private final Optional<SpannerEmulator> emulator;
  private final SpannerInstance spanner;
  private final Optional<KafkaBroker> broker;
  private final Path plugins;
  private final AvroRegistry avro;
  private final BigQueryProject bigQuery;
  private final StorageStandIn storage;
  private final Topics topics;
  private @Nullable ConnectCluster sharedConnect;

  /** {@code schemaDelay} is how long BigQuery's stand-in takes to accept a new column. */
  public LocalStack(Duration schemaDelay) {
    this(schemaDelay, Optional.empty());
  }

  /** With {@code otherKafka}, the stack uses those bootstrap servers and starts no broker. */
  public LocalStack(Duration schemaDelay, Optional<String> otherKafka) {
    this(schemaDelay, otherKafka, Optional.empty());
  }

  /** With {@code cloud}, only Kafka, Connect and the schema registry are local. */
  public LocalStack(
      Duration schemaDelay, Optional<String> otherKafka, Optional<GoogleCloud> cloud) {
    Runtime.getRuntime().addShutdownHook(new Thread(resources::close));
    try {
      // First, because it is the one part that a machine may lack.
      emulator =
          cloud.isPresent()
              ? Optional.empty()
              : Optional.of(
                  resources.add(new SpannerEmulator(SpannerEmulator.SHORT_PARTITION_LIFE)));
      spanner = cloud.map(this::connectSpanner).orElseGet(() -> emulator.orElseThrow().instance());
      broker =
          otherKafka.isPresent()
              ? Optional.empty()
              : Optional.of(resources.add(new KafkaBroker(resources.temporaryFolder())));
      plugins = PluginFolders.standard(resources.temporaryFolder(), Checkout.root());
      // Before the other HTTP servers, since the JDK reads its settings for all at the first.
      storage =
          resources.add(new StorageStandIn(0, resources.temporaryFolder(), InstantSource.system()));
      avro = AvroRegistry.onStandIn(resources.add(new RegistryStandIn()));
      bigQuery =
          cloud
              .map(real -> BigQueryProject.onGoogleCloud(real.project(), real.location()))
              .orElseGet(() -> startStandIn(schemaDelay));

      broker.ifPresent(KafkaBroker::awaitReady);
      topics =
          resources.add(
              new Topics(broker.map(KafkaBroker::address).orElseGet(otherKafka::orElseThrow)));
    } catch (RuntimeException e) {
      resources.close();
      throw e;
    }
  }

  private SpannerInstance connectSpanner(GoogleCloud cloud) {
    return resources.add(
        SpannerInstance.onGoogleCloud(InstanceId.of(cloud.project(), cloud.instance())));
  }

  private BigQueryProject startStandIn(Duration schemaDelay) {
    BigQueryStandIn standIn = resources.add(BigQueryStandIn.start(0, 0, schemaDelay));
    return BigQueryProject.onStandIn(standIn.restPort(), standIn.grpcPort());
  }

  /** Runs when the stack ends: after the workers that start later, and before the services. */
  public void atClose(AutoCloseable step) {
    resources.add(step);
  }

  /** A folder that is deleted with the stack. */
  public Path temporaryFolder() {
    return resources.temporaryFolder();
  }

  public SpannerEmulator emulator() {
    return emulator.orElseThrow();
  }

  public KafkaBroker broker() {
    return broker.orElseThrow();
  }

  @Override
  public Topics topics() {
    return topics;
  }

  @Override
  public synchronized ConnectCluster connect() {
    if (sharedConnect == null) {
      sharedConnect = startConnect(WorkerOptions.ONE_WORKER);
    }
    return sharedConnect;
  }

  @Override
  public ConnectCluster startConnect(WorkerOptions options) {
    return startConnect(options, plugins);
  }

  /** A cluster with the zips of another built checkout, until {@link ConnectCluster#upgrade}. */
  public ConnectCluster startRelease(WorkerOptions options, Path checkout) {
    return startConnect(options, PluginFolders.standard(resources.temporaryFolder(), checkout));
  }

  private ConnectCluster startConnect(WorkerOptions options, Path connectors) {
    ConnectCluster cluster =
        resources.add(new ConnectCluster(topics.bootstrapServers(), connectors, options));
    cluster.awaitReady();
    return cluster;
  }

  @Override
  public AvroRegistry avro() {
    return avro;
  }

  @Override
  public SpannerInstance spanner() {
    return spanner;
  }

  @Override
  public BigQueryProject bigQuery() {
    return bigQuery;
  }

  @Override
  public StorageStandIn storage() {
    return storage;
  }

  @Override
  public void close() {
    resources.close();
  }
}
